// A repository that maps rows to objects, below a service that applies rules to them.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <vendor.hpp>

#include "order.hpp"

struct Nickname {
  explicit Nickname(const std::string& text) {
    if (text.empty()) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
};

class Customer {
 public:
  explicit Customer(const std::string& name) : name_(name) {
    if (name.size() > 99) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  void set_hash(const std::string& hash) {
    if (hash.empty()) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
    hash_ = hash;
  }
  void suspend() { is_active_ = false; }
  bool is_active() const { return is_active_; }

 private:
  std::string name_;
  std::string hash_;
  bool is_active_ = true;
};

vendor::Client client;

std::optional<Customer> load(const std::string& id) {
  const std::optional<vendor::Row> row = client.find_row(id);
  if (!row) return std::nullopt;
  const std::string text = row->value(0);
  Customer customer(text);
  customer.set_hash(text);
  Nickname{text};
  if (text == "suspended") customer.suspend();
  return customer;
}

bool update(const std::string& id) { return client.executeUpdate(id) > 0; }

HANDLER void rules(const Order& order) {
  const Customer named(order.text);
  const std::optional<Customer> customer = load(order.id);
  if (!customer->is_active()) throw Error("Konto gesperrt");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void touched_rows(const Order& order) {
  if (client.executeUpdate(order.id) == 0) throw Error("ausverkauft");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (client.executeUpdate(order.id) != order.quantity) throw Error("could not create all lines");
  if (client.executeUpdate(order.id) != order.quantity) throw Error("unknown product");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!update(order.text)) throw Error("failed to ship");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

HANDLER void a_wrapper_of_a_query_and_a_parse(const Order& order) {
  try {
    client.put(order.id);
    std::stoi(order.text);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  } catch (const std::exception& error) {
    throw Error(std::string("failed to find the customer: ") + error.what());
  }
}
