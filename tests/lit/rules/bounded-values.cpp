// A value that has been capped, masked or worked out from constants cannot pass a wider limit.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <algorithm>

#include "order.hpp"

HANDLER void by_the_library(int n, int m) {
  if (std::clamp(n, 1, 50) > 50 || std::clamp(n, 1, 50) < 1) throw Error("x");
  if (std::max(1, std::min(n, 50)) > 50) throw Error("x");
  if (std::min(n, 50) < 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (std::min(m, 50) > 49) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void by_arithmetic(int n, int m, int k) {
  if ((n & 0x0f) > 15) throw Error("x");
  if (n % 8 >= 8) throw Error("x");
  if (m % 8 < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if ((k & 0x0f) > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

int capped(int n) {
  if (n > 100) return 100;
  return n;
}
HANDLER void by_a_test(int a, int b, int c, int d, int e, bool is_capped) {
  if (a > 100) a = 100;
  if (a > 100) throw Error("x");
  if ((b > 100 ? 100 : b) > 100) throw Error("x");
  if (capped(c) > 100) throw Error("x");
  if (capped(c) < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (is_capped && d > 100) d = 100;
  if (d > 100) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (e < 1) e = 1;
  if (e > 100) e = 100;
  if (e < 1 || e > 100) throw Error("x");
}

void take(unsigned long length) {
  if (length > 64 * 1024) throw Error("x");
}
void read_number(const Order& order, unsigned long width) {
  if (width != sizeof(short) && !order.id.empty()) throw Error("x");
}
HANDLER void constant_expressions(const Order& order) {
  if (order.text.size() > (1 << 10)) return;
  take(order.text.size());
  read_number(order, 2);
}

const Line& line_at(const Order& order, int index) {
  if (index < 0 || index >= static_cast<int>(order.lines.size())) throw Error("x");
  return order.lines[index];
}
const Line& line_counting_down(const Order& order, int index) {
  if (index < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  return order.lines[index];
}
HANDLER void counters(const Order& order) {
  for (int index = 0; index < static_cast<int>(order.lines.size()); ++index) line_at(order, index);
  for (int index = 0; index < 9; index -= order.quantity) line_counting_down(order, index);
}

std::map<std::string, int> stock;
HANDLER void a_difference(const Order& order) {
  int left = stock[order.id];
  if (left < order.quantity) return;
  left -= order.quantity;
  if (left < 0) throw Error("x");
  if (left < 5) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
