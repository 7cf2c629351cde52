// A check of a member still holds after calls that do not write that member.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

struct Notes {
  void add(const std::string& text) { texts.push_back(text); }
  std::vector<std::string> texts;
};
struct Account {
  Notes& notes() { return notes_; }
  void pay() {
    if (is_closed) throw Error("x");
  }
  void charge() {
    if (is_locked) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  void refund() {
    if (is_closed) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  bool is_closed = false;
  bool is_locked = false;
  int visits = 0;
  Notes notes_;
};

struct Policy {
  virtual void apply(Account& account) = 0;
};
struct Counting : Policy {
  void apply(Account& account) override { ++account.visits; }
};
struct Locking : Policy {
  void apply(Account& account) override { account.is_locked = account.visits > 9; }
};
void defined_elsewhere(Account& account);

std::map<std::string, Account> accounts;
std::vector<Policy*> policies{new Counting, new Locking};

HANDLER void after_other_work(const Order& order) {
  Account account = accounts[order.id];
  if (account.is_closed || account.is_locked) return;
  for (Policy* policy : policies) policy->apply(account);
  account.notes().add(order.text);
  account.pay();
  account.charge();
  defined_elsewhere(account);
  account.refund();
}

struct Cache {
  void pin(int page) {
    if (pins.find(page) == pins.end()) pins.try_emplace(page);
    used.push_back(page);
  }
  void unpin(int page) {
    if (pins.find(page) == pins.end()) throw Error("x");
    if (used.empty()) throw Error("x");
  }
  std::map<int, int> pins;
  std::vector<int> used;
};
std::map<std::string, int> sessions;
HANDLER void after_a_call_that_fills_it(const Order& order, Cache& cache) {
  cache.pin(order.quantity);
  cache.unpin(order.quantity);
  if (sessions.count(order.id) == 0) return;
  if (sessions.erase(order.id) != 1) throw Error("x");
  if (sessions.erase(order.text) != 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

void replace(Account& account, const Account& other) { account = other; }
HANDLER void after_a_call_that_replaces_it(const Order& order) {
  Account account = accounts[order.id];
  if (account.is_closed) return;
  replace(account, accounts[order.text]);
  if (account.is_closed) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
