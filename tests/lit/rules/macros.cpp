// A macro's throw is reported once for each place that decides.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

#define REQUIRE(condition) \
  if (!(condition)) throw Error("x")
#define ASSERT_THAT(condition) \
  if (!(condition)) throw Error("x")
#define REQUIRE_ID() \
  if (order.id.empty()) throw Error("x")
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  // CHECK: note: the macro is used here
#define LIMIT(name, most) \
  void name(int n) { if (n > most) throw Error("x"); }
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule

LIMIT(at_most_ten, 10)
LIMIT(at_most_five, 5)

HANDLER void first(const Order& order) {
  REQUIRE(order.quantity > 0);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  REQUIRE(order.quantity < 99);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  ASSERT_THAT(order.quantity != 7);
  REQUIRE_ID();
  at_most_ten(order.quantity);
}
HANDLER void second(const Order& order) {
  REQUIRE_ID();
  at_most_five(order.quantity);
}

#define SOURCE_BUG Error(__FILE__)
HANDLER void an_exception_that_a_macro_calls_a_bug(const Order& order) {
  if (order.quantity > 3) throw SOURCE_BUG;
}
