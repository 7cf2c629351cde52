// After a loop, its counter or iterator depends on what ended it.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <cstring>

#include "order.hpp"

std::vector<Line> stock;
Line shelves[10];

HANDLER void by_iterator(const Order& order) {
  auto found = stock.begin();
  for (; found != stock.end(); ++found) {
    if (found->sku == order.id) break;
  }
  if (found == stock.end()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (found->quantity == 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void by_index(const Order& order) {
  int shelf = 0;
  for (; shelf < 10; ++shelf) {
    if (shelves[shelf].sku == order.id) break;
  }
  if (shelf == 10) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void for_something_else(const Order&) {
  int shelf = 0;
  for (; shelf < 10; ++shelf) {
    if (shelves[shelf].sku == "spare") break;
  }
  if (shelf == 10) throw Error("x");
}

HANDLER void a_length(const Order& order) {
  std::size_t length = 0;
  for (; order.text[length] != 0; ++length) {
  }
  if (length > 5) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_later_token(const Order& order) {
  std::string text = order.text;
  std::strtok(text.data(), ",");
  if (!std::strtok(nullptr, ",")) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Verb {
  const char* name;
  bool is_private;
};
const Verb verbs[] = {{"add", false}, {"drop", true}, {nullptr, false}};
HANDLER void by_a_while_loop(const Order& order) {
  const Verb* verb = verbs;
  while (verb->name && std::strcmp(verb->name, order.text.c_str()) != 0) ++verb;
  if (!verb->name) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  const Verb* last = verbs;
  while (last->name) ++last;
  if (last->is_private) throw Error("x");
}

std::map<int, Order> jobs;
int next_job;
HANDLER void by_the_key_alone(const Order& order) {
  if (!jobs.emplace(next_job++, order).second) throw Error("x");
  if (!jobs.emplace(order.quantity, Order()).second) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
