// Conditions that are written alike rule each other out only if they test the same value.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

HANDLER void nested_loops(const Order& order) {
  for (const Line& line : order.lines) {
    if (line.quantity > 5) continue;
    if (line.quantity > 5) throw Error("x");
    for (const Line& other : order.lines) {
      if (other.quantity > 5) throw Error("x");
      // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    }
  }
}

struct Range {
  int low = 0;
  int high = 0;
};
HANDLER void pointers_to_members(const Range& request) {
  int Range::*first = &Range::low;
  int Range::*second = &Range::high;
  if (request.*first > 9) return;
  if (request.*second > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Stock {
  void take(int quantity) { left -= quantity; }
  int left = 0;
  int orders = 0;
};
struct Warehouse {
  HANDLER void assigned_element(const Order& order) {
    if (stock[order.id].left < 0) return;
    stock[order.id].left -= order.quantity;
    if (stock[order.id].left < 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  HANDLER void element_changed_by_its_method(const Order& order) {
    if (stock[order.id].left < 0) return;
    stock[order.id].take(order.quantity);
    if (stock[order.id].left < 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  HANDLER void another_member_assigned(const Order& order) {
    if (stock[order.id].left < 0) return;
    ++stock[order.id].orders;
    if (stock[order.id].left < 0) throw Error("x");
  }
  std::map<std::string, Stock> stock;
};
