// A destructor that may throw is given what was put into its object.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

bool has_settings;

template <int Use>
struct Problems {
  Problems& add(const char* text) {
    texts.push_back(text);
    return *this;
  }
  Problems& unless(bool holds) {
    if (!holds) texts.push_back("x");
    return *this;
  }
  std::vector<std::string> texts;
};

struct OfOrder : Problems<0> {
  ~OfOrder() noexcept(false) {
    if (!texts.empty()) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
struct OfProgram : Problems<1> {
  ~OfProgram() noexcept(false) {
    if (!texts.empty()) throw Error("x");
  }
};
HANDLER void locals(const Order& order) {
  OfOrder of_order;
  OfProgram of_program;
  if (!has_settings) of_program.add("x");
  if (order.id.empty()) {
    of_order.add("x");
    return;
  }
}

struct Quantity {
  ~Quantity() noexcept(false) {
    if (value < least) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  Quantity& at_least(int limit) {
    least = limit;
    return *this;
  }
  Quantity& of(int given) {
    value = given;
    return *this;
  }
  int value = 0;
  int least = 0;
};
HANDLER void a_temporary(const Order& order) { Quantity().at_least(1).of(order.quantity); }
