// Validation that collects its complaints or counts matches, and throws afterwards.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <sstream>

#include "order.hpp"

class Complaints {
 public:
  void add(const char* text) { texts_.push_back(text); }
  void raise() const {
    if (!texts_.empty()) throw Error(texts_.front());
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  std::size_t size() const { return texts_.size(); }

 private:
  std::vector<std::string> texts_;
};

std::vector<Line> reserved;
bool has_settings;

HANDLER void in_an_object(const Order& order) {
  Complaints of_order;
  if (order.id.empty()) of_order.add("x");
  of_order.raise();
  Complaints of_program;
  if (!has_settings) of_program.add("x");
  if (of_program.size() != 0) throw Error("x");
}

HANDLER void in_a_stream(const Order& order) {
  std::ostringstream text;
  if (order.quantity > 9) text << "x";
  if (!text.str().empty()) throw Error(text.str());
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void in_a_counter(const Order& order) {
  int matches = 0;
  int all = 0;
  for (const Line& line : reserved) {
    ++all;
    if (line.sku != order.id) continue;
    ++matches;
  }
  if (all > 99) throw Error("x");
  if (matches > 3) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
