// State that the message selects, and state that it does not.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <set>
#include <variant>

#include "order.hpp"

struct Link {
  bool is_up = false;
};
struct Account {
  bool is_frozen = false;
  std::unique_ptr<Line> gift;
  Link* link = nullptr;
  void debit() const {
    if (is_frozen) throw Error("Konto gesperrt");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (!gift) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (!link->is_up) throw Error("connection lost");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
  void audit() const {
    if (is_frozen) throw Error("x");
  }
};
std::map<std::string, Account> accounts;
std::vector<Line> stock;
std::set<std::string> seen;
Account house;

Line* find_line(const std::string& sku) {
  for (Line& line : stock) {
    if (line.sku == sku) return &line;
  }
  return nullptr;
}
int quantity_of(const std::string& sku) {
  for (const Line& line : stock) {
    if (line.sku == sku) return line.quantity;
  }
  throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
void take(const Line* line) {
  if (!line) throw Error("x");
}
std::optional<int> price_of(const std::string& sku);
bool save(const Order& order);

HANDLER void lookups(const Order& order) {
  const auto found = accounts.find(order.id);
  if (found == accounts.end()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  found->second.debit();
  house.audit();
  if (!seen.insert(order.id).second) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  const Line* line = find_line(order.text);
  if (line == nullptr) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (line->quantity == 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!find_line("default")) throw Error("x");
  quantity_of(order.text);
  take(&order.lines.front());
}

HANDLER void answers_of_code_that_is_not_here(const Order& order) {
  if (!price_of(order.id)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!save(order)) throw Error("failed to save");
}

struct State {
  virtual ~State() = default;
  virtual void cancel() = 0;
};
struct Open : State {
  void cancel() override {}
};
struct Shipped : State {
  void cancel() override {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
std::unique_ptr<State> load(int n) {
  if (n > 0) return std::make_unique<Open>();
  return std::make_unique<Shipped>();
}
struct Draft {};
struct Paid {};
struct Pay {
  void operator()(Draft) const {}
  void operator()(Paid) const {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
std::map<std::string, std::variant<Draft, Paid>> invoices;
void not_written_yet() { throw Error("x"); }

HANDLER void which_function_runs(const Order& order) {
  load(order.quantity)->cancel();
  std::visit(Pay{}, invoices[order.id]);
  not_written_yet();
}

struct Session {
  bool is_known = false;
};
HANDLER void the_senders_session(Session& session, const Order&) {
  if (!session.is_known) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

bool decode_token(const std::string& text);
extern "C" int probe(const char* path);
bool file_exists(const std::string& path) { return probe(path.c_str()) == 0; }

HANDLER void questions_about_the_message(const Order& order) {
  if (!decode_token(order.text)) throw Error("that failed");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (file_exists(order.id)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!file_exists("settings")) throw Error("x");
}
