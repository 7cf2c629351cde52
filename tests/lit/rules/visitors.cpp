// The lambdas of a visitor change what they capture.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <variant>

#include "order.hpp"

template <class... Arms>
struct Overloaded : Arms... {
  using Arms::operator()...;
};
template <class... Arms>
Overloaded(Arms...) -> Overloaded<Arms...>;

std::variant<int, long> serial;

HANDLER void captures(const std::variant<int, long>& request) {
  long amount = 0;
  std::visit(Overloaded{[&](int small) { amount = small; }, [&](long large) { amount = large; }}, request);
  if (amount > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  long number = 0;
  std::visit(Overloaded{[&](int small) { number = small; }, [&](long large) { number = large; }}, serial);
  if (number > 9) throw Error("x");
}
