// The ways in which a value of the message reaches a condition. Each has a value of the program's own beside it.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <numeric>
#include <sstream>

#include "order.hpp"

int serial;

int twice(int n) { return 2 * n; }
HANDLER void results(const Order& order) {
  if (twice(order.quantity) > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (twice(serial) > 9) throw Error("x");
}

void split(const Order& order, int& quantity, int* number) {
  quantity = order.quantity;
  *number = serial;
}
HANDLER void out_parameters(const Order& order) {
  int quantity = 0;
  int number = 0;
  split(order, quantity, &number);
  if (quantity > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (number > 9) throw Error("x");
}

HANDLER void the_last_assignment_counts(const Order& order) {
  int n = order.quantity;
  if (n == 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  n = serial;
  if (n == 2) throw Error("x");
}

class Ticket {
 public:
  Ticket(int seats, int number) : seats_(seats), number_(number) {}
  int seats() const { return seats_; }
  int number() const { return number_; }
  void rename(std::string name) { name_ = std::move(name); }
  void check_name() const {
    if (name_.size() > 9) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (is_printed_) throw Error("x");
  }

 private:
  int seats_;
  int number_;
  std::string name_;
  bool is_printed_ = false;
};
HANDLER void members(const Order& order) {
  Ticket ticket(order.quantity, serial);
  if (ticket.seats() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (ticket.number() > 9) throw Error("x");
  ticket.rename(order.id);
  ticket.check_name();
}
HANDLER void members_behind_pointers_and_in_containers(const Order& order) {
  const auto owned = std::make_unique<Ticket>(order.quantity, serial);
  if (owned->seats() == 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (owned->number() == 1) throw Error("x");
  std::vector<Ticket> tickets;
  for (const Line& line : order.lines) tickets.emplace_back(line.quantity, serial);
  if (tickets.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  for (auto it = tickets.begin(); it != tickets.end(); ++it) {
    if (it->seats() == 2) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (it->number() == 2) throw Error("x");
  }
}

struct Pair {
  int given;
  int made;
};
HANDLER void aggregates(const Order& order) {
  const Pair pair{order.quantity, serial};
  const auto [given, made] = pair;
  if (given > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (made > 9) throw Error("x");
}

HANDLER void text(const Order& order) {
  std::istringstream words(order.text);
  int amount = 0;
  if (!(words >> amount)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (amount < 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  std::ostringstream label;
  label << "no. " << serial << order.id;
  if (label.str().size() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  std::string name = "no. ";
  name += std::to_string(serial);
  if (name.size() > 9) throw Error("x");
  char* rest = nullptr;
  std::strtol(order.id.c_str(), &rest, 10);
  if (*rest != 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  int day = 0;
  if (std::sscanf(order.id.c_str(), "%d", &day) != 1 || day > 31) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (std::strchr(order.id.c_str(), '%')) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (std::from_chars(order.id.data(), order.id.data() + 2, day).ec != std::errc()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

bool is_odd(int n) {
  if (n % 2 == 0) return false;
  return true;
}
HANDLER void conditions_that_leave_a_trace(const Order& order) {
  if (is_odd(order.quantity)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (is_odd(serial)) throw Error("x");
  std::vector<std::string> problems;
  if (order.id.empty()) problems.push_back("id");
  if (!problems.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  bool has_gift = false;
  int free_lines = 0;
  for (const Line& line : order.lines) {
    if (line.sku == "gift") has_gift = true;
    if (line.quantity == 0) ++free_lines;
  }
  if (has_gift) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (free_lines > 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

void run(const std::function<void()>& work) { work(); }
HANDLER void lambdas(const Order& order) {
  const int own = serial;
  run([&] {
    if (order.quantity > 9) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (own > 9) throw Error("x");
  });
  int total = 0;
  std::for_each(order.lines.begin(), order.lines.end(), [&](const Line& line) { total += line.quantity; });
  if (total > 99) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  int later = 0;
  const auto check = [&] {
    if (later > 9) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  };
  later = static_cast<int>(order.id.size());
  check();
}

int length(const char* text) { return *text == 0 ? 0 : 1 + length(text + 1); }
HANDLER void loops_and_recursion(const Order& order) {
  if (length(order.id.c_str()) > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  int previous = 0;
  for (const Line& line : order.lines) {
    if (previous > 9) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    previous = line.quantity;
  }
}

HANDLER void jumps(const Order& order) {
  if (order.id.empty()) goto refuse;
  return;
refuse:
  throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Cancel {
  int quantity;
  HANDLER void execute() const {
    if (quantity > 9) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
struct Response {
  int size;
};
HANDLER void a_reply_is_not_the_message(const Order&, Response& response) {
  if (response.size > 9) throw Error("x");
}

HANDLER void a_search_in_the_message(const Order& order) {
  const Line* gift = nullptr;
  for (const Line& line : order.lines) {
    if (line.sku == "gift") gift = &line;
  }
  if (!gift) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  const Line* first = nullptr;
  if (serial > 0) first = &order.lines.front();
  if (!first) throw Error("x");
}
