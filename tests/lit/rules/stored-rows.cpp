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

enum class Tier { basic, gold };

Tier tier_named(const std::string& name) {
  if (name == "basic") return Tier::basic;
  if (name == "gold") return Tier::gold;
  throw Error("unknown tier");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

Line line_of(const vendor::Row& row) {
  if (row.value(0).empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  return {row.value(0), static_cast<int>(tier_named(row.value(1)))};
}

Line load_line(const std::string& id) {
  const std::vector<vendor::Row> rows = client.select(id);
  if (rows.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (rows.size() > 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (rows[0].is_null(0)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  return line_of(rows[0]);
}

HANDLER void the_form_of_a_row(const Order& order) { load_line(order.id); }

HANDLER void a_null_column_as_a_state(const Order& order) {
  if (client.find_row(order.id)->is_null(3)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void an_optimistic_lock(const Order& order) {
  if (client.executeUpdate(order.id) != 1) throw Error("the order was changed concurrently");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (client.executeUpdate(order.text) != 1) throw Error("too many concurrent loans");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void statements_that_always_give_a_row(const Order& order) {
  pqxx::work work;
  work.exec_params1("SELECT count(*) FROM loans WHERE member = $1", order.id);
  work.exec_params1("select coalesce(max(version), 0) from events where stream = $1", order.id);
  work.exec_params1("INSERT INTO loans (member) VALUES ($1) RETURNING id", order.id);
  work.exec_params1("SELECT count FROM stock WHERE sku = $1", order.id);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  work.exec_params1("SELECT max(price) FROM offers WHERE sku = $1 GROUP BY sku", order.id);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  work.exec_params1("INSERT INTO members VALUES ($1) ON CONFLICT DO NOTHING RETURNING id", order.id);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
