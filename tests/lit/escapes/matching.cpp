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

#define TRY(line, Thrown, Clause) \
  try {                           \
    if (line == __LINE__) throw make<Thrown>(); \
  } catch (Clause) {              \
  }

using Function = void (*)();
using NoexceptFunction = void (*)() noexcept;

[[clang::annotate("twolane::handler")]] void attempt(int line) {
  TRY(line, Left, const Base&)
  TRY(line, Both, const Left&)
  TRY(line, Both, const Base&)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, Hidden, const Base&)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, HalfHidden, const Base&)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, Diamond, const Base&)
  TRY(line, SharedAndOwn, const Base&)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:

  TRY(line, Left*, const volatile Base*)
  TRY(line, Both*, Base*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, const Left*, Base*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, volatile int*, const int*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, Left*, void*)
  TRY(line, const Left*, void*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, const char*, const void*)

  TRY(line, char**, const char* const*)
  TRY(line, char**, const char**)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, char***, char* const* const*)
  TRY(line, char***, const char** const*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, Left**, Base* const*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, char**, void*)

  TRY(line, NoexceptFunction, Function)
  TRY(line, Function, NoexceptFunction)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, Function, void*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:
  TRY(line, int* Base::*, const int* const Base::*)
  TRY(line, int* Base::*, int* Left::*)
  // CHECK: :[[@LINE-1]]:{{.*}} warning:

  TRY(line, decltype(nullptr), Base*)
  TRY(line, decltype(nullptr), int* Base::*)
  TRY(line, decltype(nullptr), long)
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
