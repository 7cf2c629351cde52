// Conditions on what the program made or loaded itself.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <fstream>

#include "order.hpp"

std::map<std::string, int> settings;
int attempts_left;
bool is_market_open;

int setting(const std::string& key) {
  const auto found = settings.find(key);
  if (found == settings.end()) throw Error("nothing is set for " + key);
  return found->second;
}
void check_name(const std::string& name) {
  if (name.size() > 9) throw Error("x");
}

class Batch {
 public:
  void begin() {
    if (is_open_) throw Error("x");
    is_open_ = true;
  }
  void add(const std::string& id) {
    if (!is_open_) throw Error("x");
    ids_.push_back(id);
  }

 private:
  bool is_open_ = false;
  std::vector<std::string> ids_;
} batch;

HANDLER void own_values(const Order& order) {
  if (attempts_left == 0) throw Error("gave up");
  if (!is_market_open) throw Error("the market is closed");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (attempts_left > 3) throw Error("too many orders today");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (attempts_left < -3) throw Error("too many retries");
  if (setting("width") > 80) throw Error("x");
  batch.begin();
  batch.add(order.id);
  batch.add(order.text);
}

HANDLER void stored_data(const Order& order) {
  std::ifstream in(order.id);
  for (std::string line; std::getline(in, line);) check_name(line);
}

HANDLER void a_table_that_was_just_filled(const Order& order) {
  std::map<std::string, int> prices;
  for (const Line& line : order.lines) {
    if (prices.count(line.sku) != 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    prices[line.sku] = 1;
  }
  for (const Line& line : order.lines) {
    if (prices.find(line.sku) == prices.end()) throw Error("x");
  }
}

HANDLER void with_a_condition_on_the_message(const Order& order) {
  if (order.quantity > 9 && !is_market_open) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (order.id.empty()) {
    if (attempts_left == 1) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (attempts_left == 2) throw Error("connection lost");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
}
