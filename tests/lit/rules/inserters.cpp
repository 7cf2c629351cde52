// An insert iterator stands for the container that it adds to.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <iterator>

#include "order.hpp"

std::string banner;

template <class Out>
void split(const std::string& text, Out out) {
  for (const char letter : text) *out++ = letter;
}

HANDLER void through_a_function(const Order& order) {
  std::vector<char> of_order;
  split(order.text, std::back_inserter(of_order));
  if (of_order.size() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  std::vector<char> of_program;
  split(banner, std::back_inserter(of_program));
  if (of_program.size() > 9) throw Error("x");
}
