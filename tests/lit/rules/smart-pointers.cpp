// A project's own smart pointer means what a plain pointer does.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

template <class T>
class Handle {
 public:
  Handle(T* target = nullptr) : target_(target) {}
  T* operator->() const { return target_; }
  T* raw() const { return target_; }
  bool operator==(std::nullptr_t) const { return target_ == nullptr; }

 private:
  T* target_;
};

struct Account {
  int balance = 0;
};
std::map<std::string, Handle<Account>> accounts;

void debit(Handle<Account> account, int amount) {
  if (account.raw() == nullptr) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (account->balance < 0) throw Error("the database says no");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  account->balance -= amount;
}
HANDLER void selected(const Order& order) { debit(accounts[order.id], order.quantity); }

void fill(Handle<Line> line, const Order& order) {
  if (line == nullptr) throw Error("x");
  line->quantity = order.quantity;
}
HANDLER void filled(const Order& order) {
  Handle<Line> line(new Line);
  fill(line, order);
  if (line->quantity > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (line->sku.empty()) throw Error("x");
}

void fill_shared(std::shared_ptr<Line> line, const Order& order) { line->quantity = order.quantity; }
HANDLER void filled_through_a_copy(const Order& order) {
  const auto line = std::make_shared<Line>();
  fill_shared(line, order);
  if (line->quantity > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

template <class T>
struct Checked {
  T* operator->() const {
    if (!target) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
    return target;
  }
  T* target;
};
struct Envelope {
  Checked<Order> order;
};
HANDLER int a_null_dereference(const Envelope& message) { return message.order->quantity; }
