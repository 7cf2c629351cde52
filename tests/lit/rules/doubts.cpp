// A check of state that the message selects is only possibly a rule, if its author names another cause.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <ctime>
#include <set>

#include "order.hpp"

struct ConfigError : Error {
  using Error::Error;
};
std::map<std::string, int> ranks;
std::set<std::string> seen;

void check_account(const std::string& id) {
  if (ranks[id] == 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (ranks[id] == 2) throw ConfigError("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (ranks[id] == 3) throw std::logic_error("Account::check: wrong rank");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (ranks[id] == 4) throw Error("concurrent update");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

void remember(const std::string& id) {
  if (!seen.emplace(id).second) throw Error("x");
}

HANDLER void handle(const Order& order) {
  if (order.quantity > 0) check_account(order.id);
  if (seen.contains(order.text)) return;
  remember(order.text);
}

struct NotConnected {};
std::string ask_peer(const std::string& question);
HANDLER void calls_of_a_peer(const Order& order, long deadline, bool is_up) {
  if (deadline < std::time(nullptr)) throw Error("timed out");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (order.quantity < std::time(nullptr)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (deadline > 60) throw Error("timeout");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (ask_peer(order.id) != order.id) throw Error("invalid response");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (order.text.empty()) throw Error("invalid answer");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!is_up) throw NotConnected();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}
