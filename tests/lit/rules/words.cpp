// Evidence decides, in any language. Words break ties.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

bool is_up;
bool ready();

HANDLER void evidence(int n) {
  if (n == 1) throw Error("Warenkorb ist leer");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 2) throw Error("库存不足");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 3) throw Error("internal transfers need two accounts");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 4) throw Error("the connection has left");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 5) throw Error("disk quota exceeded for this plan");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!is_up) throw Error("Datenbank nicht erreichbar");
}

HANDLER void called_a_bug_by_its_author(int n) {
  if (n == 1) throw Error("internal error");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (n == 2) throw Error("this should never happen");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (n == 3) throw Error("append() called before begin()");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (n == 4) throw Error("internal error, insufficient funds");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void nothing_is_known(int) {
  if (!ready()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (!ready()) throw Error("connection lost");
  if (!ready()) throw Error("sold out");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!ready()) throw Error(std::string("src/server/order.cpp") + __func__);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

struct ServerError : Error {
  using Error::Error;
};
struct Name {
  std::string text;
  void print(std::string& out) const {
    if (text.empty()) throw Error("attempt to print an unset name");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
    out += text;
  }
};
HANDLER void called_the_programs_own_fault(const Name& name) {
  std::string out;
  name.print(out);
  if (name.text == "a") throw ServerError("cannot store it");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (name.text == "b") throw ServerError("invalid name");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
