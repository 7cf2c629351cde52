// A member or a variable that is changed by a lambda, through a getter or by a stream keeps no earlier value.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <algorithm>
#include <ctime>
#include <functional>
#include <iomanip>
#include <sstream>
#include <variant>
#include <vendor.hpp>

#include "order.hpp"

struct Credited {
  int cents;
};
struct Closed {};
using Event = std::variant<Credited, Closed>;

template <class... Arms>
struct overloaded : Arms... {
  using Arms::operator()...;
};

struct Account {
  Account() : balance(0), is_closed(false) {}
  void apply(const Event& event) {
    std::visit(overloaded{[&](const Credited& credit) { balance += credit.cents; }, [&](Closed) { is_closed = true; }},
               event);
  }
  void close() {
    if (is_closed) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (balance != 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  int balance;
  bool is_closed;
};

std::map<std::string, std::vector<Event>> history;

Account replay(const std::string& id) {
  Account account;
  for (const Event& event : history[id])
    account.apply(event);
  return account;
}

HANDLER void an_aggregate_of_events(const Order& order) { replay(order.id).close(); }

struct Cart {
  Cart() : total(0), count(0) {}
  void add(const std::vector<Line>& lines) {
    std::for_each(lines.begin(), lines.end(), [&](const Line& line) { total += line.quantity; });
  }
  int& items() { return count; }
  int total;
  int count;
};

HANDLER void an_algorithm(const Order& order) {
  Cart cart;
  if (cart.total > 500) throw Error("x");
  cart.add(order.lines);
  if (cart.total > 500) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_getter(const Order& order) {
  Cart cart;
  cart.items() = order.quantity;
  if (cart.count > order.quantity / 2 && cart.count != 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

void transact(const std::function<void(vendor::Client&)>& work) {
  vendor::Client client;
  work(client);
}

HANDLER void a_unit_of_work(const Order& order) {
  bool is_found = false;
  transact([&](vendor::Client& client) {
    for ([[maybe_unused]] const vendor::Row& row : client.select(order.id))
      is_found = true;
  });
  if (!is_found) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_manipulator(const Order& order) {
  std::tm date{};
  std::istringstream text(order.text);
  text >> std::get_time(&date, "%F");
  if (date.tm_year < 100) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
