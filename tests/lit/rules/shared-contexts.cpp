// A function with very many different callers gives each of them back only what its own operands can cause.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

int limit;
int unseen();

int sum(int a, int b, int c, int d, int e, int f) { return a + b + c + d + e + f; }

// These make 64 calls, with each mixture of the two values.
#define SUM(...) sum(__VA_ARGS__);
#define SIXTH(...) SUM(__VA_ARGS__, first) SUM(__VA_ARGS__, second)
#define FIFTH(...) SIXTH(__VA_ARGS__, first) SIXTH(__VA_ARGS__, second)
#define FOURTH(...) FIFTH(__VA_ARGS__, first) FIFTH(__VA_ARGS__, second)
#define THIRD(...) FOURTH(__VA_ARGS__, first) FOURTH(__VA_ARGS__, second)
#define SECOND(...) THIRD(__VA_ARGS__, first) THIRD(__VA_ARGS__, second)

HANDLER void many_callers(const Order& order) {
  const int first = order.quantity;
  const int second = unseen();
  SECOND(first) SECOND(second)
  if (sum(limit, limit, limit, limit, limit, 0) > 9) throw Error("x");
  if (sum(limit, limit, limit, limit, 0, first) > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
