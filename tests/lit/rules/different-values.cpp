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

struct Stocks {
  Stock& of(const std::string& sku) { return all[sku]; }
  std::map<std::string, Stock> all;
};
HANDLER void changed_through_a_getter(const Order& order, Stocks& stocks) {
  if (stocks.of(order.id).left < 0) return;
  stocks.of(order.id).take(order.quantity);
  if (stocks.of(order.id).left < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void without_its_fraction(double amount) {
  if (amount <= 0) return;
  const int cents = static_cast<int>(amount);
  if (cents <= 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void filled_from_a_range(const Order& order) {
  std::vector<Line> lines;
  lines.insert(lines.end(), order.lines.begin(), order.lines.end());
  if (lines.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
