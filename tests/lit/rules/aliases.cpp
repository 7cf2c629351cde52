// A variable that is written through another one has what was written.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <algorithm>
#include <vendor.hpp>

#include "order.hpp"

HANDLER void a_table_of_addresses(const Order& order) {
  int width = 0, height = 0, depth = 0;
  int* fields[] = {&width, &height};
  for (int* field : fields)
    *field = order.quantity;
  if (height > 5) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (depth > 5) throw Error("x");
}

struct Option {
  const char* name;
  int* value;
};
void fill(const std::vector<Option>& options, const std::string& text);
void show(const int* value, const std::string& text);

HANDLER void a_table_in_a_call(const Order& order) {
  int width = 0, shown = 0;
  fill({{"width", &width}}, order.text);
  show(&shown, order.text);
  if (width > 5) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (shown > 5) throw Error("x");
}

HANDLER void a_choice_of_addresses(const Order& order) {
  int debit = 0, credit = 0;
  int* side;
  side = order.text.empty() ? &debit : &credit;
  *side = order.quantity;
  if (debit > 5) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_cursor(const Order& order) {
  char name[100];
  char* out = name;
  for (const char letter : order.text)
    *out++ = letter;
  if (name[0] == '.') throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void pointers_to_each_other(const Order& order) {
  auto first = std::make_shared<Line>();
  auto second = first;
  Line* one = first.get();
  Line* other = one;
  one = other;
  one->sku = "fixed";
  second->quantity = order.quantity;
  if (first->quantity > 5) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Adder {
  explicit Adder(int& sum) : total(sum) {}
  void add(int amount) { total += amount; }
  int& total;
};

HANDLER void an_object_with_a_reference(const Order& order) {
  int total = 0;
  Adder adder(total);
  adder.add(order.quantity);
  if (total > 5) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void the_variable_of_a_loop(const Order& order) {
  std::vector<int> shares(3);
  for (int& share : shares)
    share = order.quantity / 3;
  if (shares[0] == 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

union Word {
  int whole;
  unsigned char bytes[4];
};

HANDLER void a_union(const Order& order) {
  Word word;
  word.whole = order.quantity;
  if (word.bytes[0] == 3) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void an_algorithm_of_ranges(const Order& order) {
  std::vector<Line> large;
  std::ranges::copy_if(order.lines, std::back_inserter(large), [](const Line& line) { return line.quantity > 5; });
  if (!large.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_query_that_binds_its_results(const Order& order) {
  vendor::Session session;
  int stock = 0, version = 0;
  session << "select stock from items where sku = :sku", vendor::into(stock), vendor::use(order.id);
  if (stock == 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  session << "select version from schema", vendor::into(version);
  if (version == 0) throw Error("x");
}
