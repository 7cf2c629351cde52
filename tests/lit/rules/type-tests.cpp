// Two tests of one value's type rule each other out only if they ask for the same type.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <any>
#include <tuple>
#include <typeinfo>
#include <variant>

#include "order.hpp"

struct Payment {
  virtual ~Payment() = default;
  int amount = 0;
};
struct Card : Payment {};
struct Voucher : Payment {};

HANDLER void casts(const Payment& request) {
  if (dynamic_cast<const Card*>(&request)) return;
  if (dynamic_cast<const Card*>(&request)) throw Error("x");
  if (dynamic_cast<const Voucher*>(&request) && request.amount > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void smart_casts(const std::shared_ptr<const Payment>& request) {
  if (std::dynamic_pointer_cast<const Card>(request)) return;
  if (std::dynamic_pointer_cast<const Voucher>(request)) {
    if (request->amount > 9) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}

HANDLER void variants(const std::variant<Card, Voucher, int>& request) {
  if (std::holds_alternative<Card>(request)) return;
  if (std::holds_alternative<Card>(request)) throw Error("x");
  if (std::holds_alternative<Voucher>(request)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void type_ids(const Payment& request) {
  if (typeid(request) == typeid(Card)) return;
  if (typeid(request) == typeid(Voucher)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void values_of_any_type(const std::any& request) {
  if (std::any_cast<Card>(&request)) return;
  if (!std::any_cast<Voucher>(&request)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void tuples(const std::tuple<int, int>& request) {
  if (std::get<0>(request) < 0) return;
  if (std::get<1>(request) < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

template <int limit>
struct Limit {
  static bool is_passed(int amount) {
    if (amount < 0) return false;
    return amount > limit;
  }
};
HANDLER void static_members(const Payment& request) {
  if (Limit<99>::is_passed(request.amount)) return;
  if (Limit<9>::is_passed(request.amount)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
