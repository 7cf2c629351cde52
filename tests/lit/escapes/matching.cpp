// A clause takes exactly what the language gives it. Run as a program, this prints the throws that really escape.
// RUN: %tidy_strictly %s -- %flags | %expect %s
// RUN: clang++ -std=c++20 -w %s -o %t && %t | FileCheck %s

#include <cstdio>

struct Base {
  int* member;
};
struct Left : Base {};
struct Right : Base {};
struct Both : Left, Right {};
struct Hidden : private Base {};
struct HalfHidden : Left, private Right {};
struct SharedLeft : virtual Base {};
struct SharedRight : private virtual Base {};
struct Diamond : SharedLeft, SharedRight {};
struct SharedAndOwn : SharedLeft, Right {};

template <class T>
T make() {
  return {};
}

#define TRY(Thrown, Clause)       \
  try {                           \
    if (line == __LINE__) throw make<Thrown>(); \
  } catch (Clause) {              \
  }

using Function = void (*)();
using NoexceptFunction = void (*)() noexcept;

[[clang::annotate("twolane::handler")]] void attempt(int line) {
  TRY(Left, const Base&)
  TRY(Both, const Left&)
  TRY(Both, const Base&)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(Hidden, const Base&)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(HalfHidden, const Base&)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(Diamond, const Base&)
  TRY(SharedAndOwn, const Base&)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:

  TRY(Left*, const volatile Base*)
  TRY(Both*, Base*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(const Left*, Base*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(volatile int*, const int*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(Left*, void*)
  TRY(const Left*, void*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(const char*, const void*)

  TRY(char**, const char* const*)
  TRY(char**, const char**)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(char***, char* const* const*)
  TRY(char***, const char** const*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(Left**, Base* const*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(char**, void*)

  TRY(NoexceptFunction, Function)
  TRY(Function, NoexceptFunction)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(Function, void*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(int* Base::*, const int* const Base::*)
  TRY(int* Base::*, int* Left::*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:

  TRY(decltype(nullptr), Base*)
  TRY(decltype(nullptr), int* Base::*)
  TRY(decltype(nullptr), long)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
}

int main() {
  for (int line = 1; line < __LINE__; ++line) {
    try {
      attempt(line);
    } catch (...) {
      std::printf(":%d:1: warning:\n", line);
    }
  }
}
