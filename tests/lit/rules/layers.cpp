// A rule is as likely below routers, wrappers and commands as in the handler.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <functional>

#include "order.hpp"

class Money {
 public:
  Money(int cents, int currency) : cents_(cents), currency_(currency) {}
  Money operator-(const Money& other) const {
    expect_same_currency(other);
    if (other.cents_ > cents_) throw std::logic_error("Kontostand reicht nicht");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    return {cents_ - other.cents_, currency_};
  }

 private:
  void expect_same_currency(const Money& other) const {
    if (currency_ != other.currency_) throw std::logic_error("andere Währung");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  int cents_;
  int currency_;
};

class Account {
 public:
  void withdraw(const Money& amount) {
    expect_open();
    balance_ = balance_ - amount;
  }
  void attach(const std::string& name) {
    if (files_.size() >= 9) throw Error("unable to add the file: the folder is full");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    files_.push_back(name);
  }

 private:
  void expect_open() const {
    if (is_closed_) throw std::logic_error("Konto aufgelöst");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  bool is_closed_ = false;
  Money balance_{0, 0};
  std::vector<std::string> files_;
};

std::map<std::string, Account> accounts;

template <class Work>
void in_transaction(Work work) {
  work();
}

struct Command {
  virtual ~Command() = default;
  virtual void execute() = 0;
};

struct Withdraw : Command {
  explicit Withdraw(const Order& order) : order_(order) {}
  void execute() override {
    in_transaction([&] {
      const auto found = accounts.find(order_.id);
      if (found == accounts.end()) throw std::logic_error("kein Konto");
      // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
      found->second.withdraw(Money(order_.quantity, order_.lines[0].quantity));
      found->second.attach(order_.text);
    });
  }
  Order order_;
};

void dispatch(std::unique_ptr<Command> command) { command->execute(); }
void route(const Order& order) {
  if (order.text != "ignore") dispatch(std::make_unique<Withdraw>(order));
}
void receive(const Order& order) {
  if (!order.id.empty()) route(order);
}
HANDLER void through_layers(const Order& order) {
  if (order.quantity != 0) receive(order);
}
