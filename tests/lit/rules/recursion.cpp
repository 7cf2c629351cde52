// A function that calls itself is judged for the arguments of that call too.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

struct Filter {
  std::string name;
  std::vector<Filter> parts;
};

void visit(const Filter& filter, int depth, bool is_top) {
  if (depth > 20) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!is_top && filter.name.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  for (const Filter& part : filter.parts) visit(part, depth + 1, false);
}

Filter of_program;
void prepare(const Filter& filter, int depth) {
  if (depth > 20) throw Error("x");
  for (const Filter& part : filter.parts) prepare(part, depth + 1);
}

HANDLER void search(const Filter& filter) {
  visit(filter, 0, true);
  prepare(of_program, 0);
}

void walk(const Filter& filter) {
  if (filter.name.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  for (const Filter& part : filter.parts) walk(part);
}
HANDLER void only_the_root_is_checked(const Filter& filter) {
  if (!filter.name.empty()) walk(filter);
}
