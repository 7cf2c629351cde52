// A throw cannot happen when the same condition has been refused, or ruled out, on the way to it.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <twolane/errors.hpp>

#include "order.hpp"

[[noreturn]] void refuse() { throw twolane::DomainError("a", "b"); }
void require(bool condition) {
  if (!condition) refuse();
}

void same(int n) {
  if (n <= 0) throw Error("x");
}
void implied(int n) {
  if (n < 1 || n > 999) throw Error("x");
}
void wider(int n) {
  if (n < 2) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
void once_unchecked(int n) {
  if (n <= 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  // CHECK: :[[@LINE+20]]:{{.*}} note: another caller rules it out, but this call does not
}
void changed(int n) {
  if (n <= 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
void real(double share) {
  if (share < 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
HANDLER void numbers(const Order& order, double share) {
  if (order.quantity <= 0 || order.quantity > 99 || share <= 0) refuse();
  same(order.quantity);
  implied(order.quantity);
  wider(order.quantity);
  once_unchecked(order.quantity);
  changed(order.quantity - 1);
  real(share);
}
HANDLER void another_way(const Order& order) { once_unchecked(order.quantity); }

void validate(const Order& order) {
  require(!order.id.empty());
  for (const Line& line : order.lines) require(line.quantity > 0);
}
class Booking {
 public:
  explicit Booking(const Order& order) : id_(order.id), text_(order.text) {}
  const std::string& id() const { return id_; }
  void confirm() const {
    if (id().size() == 0) throw Error("x");
    if (text_.empty()) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }

 private:
  std::string id_;
  std::string text_;
};
void take(const Line& line) {
  if (line.quantity < 0) throw Error("x");
}
HANDLER void by_a_validator(const Order& order) {
  validate(order);
  Booking(order).confirm();
  for (const Line& line : order.lines) take(line);
}

void check_text(const Order& order) {
  if (order.text.empty()) refuse();
}
HANDLER void a_refusal_that_is_caught_rules_nothing_out(const Order& order) {
  try {
    check_text(order);
  } catch (const twolane::DomainError&) {
  }
  if (order.text.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

std::map<std::string, int> prices;
bool is_listed(const std::string& sku) { return prices.count(sku) > 0; }
int price(const std::string& sku) {
  const auto found = prices.find(sku);
  if (found == prices.end()) throw Error("x");
  return found->second;
}
struct Fare {
  enum class Kind { flat, per_seat, free } kind;
  int per_seat() const {
    if (kind != Kind::per_seat) throw Error("x");
    return 1;
  }
};
HANDLER void ruled_out(const Order& order, const Fare& fare) {
  if (is_listed(order.id)) price(order.id);
  switch (fare.kind) {
    case Fare::Kind::per_seat:
      fare.per_seat();
      break;
    default:
      break;
  }
}

struct Vehicle {
  explicit Vehicle(int seats) {
    if (seats <= 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
struct Bus : Vehicle {
  explicit Bus(int seats) : Vehicle(seats) {
    if (seats <= 0) throw Error("x");
  }
};
void load(int weight) {
  if (weight > 500) throw Error("x");
}
HANDLER void by_another_finding(int seats, int weight) {
  Bus bus(seats);
  if (weight > 99) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  load(weight);
}

std::optional<int> price_of(const std::string& sku) {
  if (prices.count(sku) == 0) return std::nullopt;
  return prices[sku];
}
void reprice(const std::string& sku) {
  if (prices.count(sku) == 0) throw Error("x");
}
void unlist(const std::string& sku) {
  if (prices.count(sku) == 0) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
HANDLER void by_the_way_to_a_result(const Order& order) {
  if (!price_of(order.id)) return;
  reprice(order.id);
  unlist(order.text);
}

struct Repository {
  virtual std::optional<Line> find(const std::string& id) = 0;
  virtual void remove(const std::string& id) = 0;
};
Repository* repository;
HANDLER void the_same_question(const Order& order) {
  if (!repository->find(order.id)) refuse();
  if (!repository->find(order.id)) throw Error("no such line");
  repository->remove(order.text);
  if (!repository->find(order.id)) throw Error("no such line");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void the_same_conversion(const Order& order) {
  std::stoi(order.id);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  std::stoi(order.id);
  if (order.quantity > 0) std::stoi(order.text);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  std::stoi(order.text);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Cursor {
  int get_number(int bytes) { return text[position += bytes]; }
  std::string text;
  int position = 0;
};
HANDLER void a_getter_that_reads_on(const Order& order) {
  Cursor cursor{order.text};
  if (cursor.get_number(1) != 1) refuse();
  if (cursor.get_number(1) != 1) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

std::vector<Line> lines_of(const Order& order) {
  std::vector<Line> lines;
  for (const Line& line : order.lines) lines.push_back(line);
  if (lines.empty()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  return lines;
}
HANDLER void by_the_function_that_gave_the_value(const Order& order) {
  const std::vector<Line> lines = lines_of(order);
  if (lines.empty()) throw Error("x");
  if (lines.size() > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Shelf {
  const Line& line(const std::string& sku) const {
    const auto found = lines.find(sku);
    if (found == lines.end()) refuse();
    return found->second;
  }
  void remove(const std::string& sku) {
    if (lines.erase(sku) == 0) throw Error("x");
  }
  void drop(const std::string& sku) {
    if (lines.erase(sku) == 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  std::map<std::string, Line> lines;
};
Shelf shelf;
HANDLER void by_an_earlier_lookup(const Order& order) {
  const Line line = shelf.line(order.id);
  shelf.remove(order.id);
}
HANDLER void by_a_lookup_that_may_not_run(const Order& order) {
  if (order.quantity > 0) shelf.line(order.id);
  shelf.drop(order.id);
}
