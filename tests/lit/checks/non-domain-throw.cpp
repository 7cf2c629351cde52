// The diagnostic, its notes and its two levels. What is flagged is in ../rules.
// RUN: %tidy %s -- %flags | %expect %s
// RUN: %tidy_with %s --config='{CheckOptions: {Confidence: possible}}' -- %flags \
// RUN:   | %expect %s --check-prefixes=CHECK,POSSIBLE

#include "order.hpp"

struct Booking {
  Booking(std::string who, int count) : name(std::move(who)), seats(count) {}
  std::string name;
  int seats;
};
std::map<std::string, bool> closed;
bool is_open;

void book(const Booking& booking) {
  if (booking.seats == 0) {
    throw std::runtime_error("cart is empty");
    // CHECK: :[[@LINE-1]]:5: warning: this looks like a business rule, but 'std::runtime_error' is not a DomainError: the message is retried or parked, and its sender gets no rejection [twolane-non-domain-throw]
    // CHECK: :[[@LINE-3]]:7: note: the guard is 'booking.seats == 0'
    // CHECK: :[[@LINE+14]]:32: note: 'quantity' is read from the message here
    // CHECK: :[[@LINE+12]]:14: note: 'on_order' is a handler
    // CHECK: :[[@LINE+12]]:3: note: 'on_order' calls 'book' here
  }
  const auto found = closed.find(booking.name);
  if (found->second) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: this looks like
  // CHECK: :[[@LINE+7]]:22: note: 'id' is read from the message here
  // CHECK: :[[@LINE-4]]:29: note: the message selects state here
  if (!is_open) throw Error("the market is closed");
  // POSSIBLE: :[[@LINE-1]]:{{.*}} warning: possible: this may be a business rule
}

HANDLER void on_order(const Order& order) {
  book(Booking(order.id, order.quantity));
}

#define QUIET_RULE(condition) \
  if (condition) throw Error("x")  // NOLINT(twolane-non-domain-throw)

HANDLER void silenced(int n) {
  if (n == 1) throw Error("x");  // NOLINT
  // NOLINTNEXTLINE(twolane-*)
  if (n == 2) throw Error("x");
  QUIET_RULE(n == 3);
  if (n == 4) throw Error("x");  // NOLINT(another-check)
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}[twolane-non-domain-throw]
  // CHECK: note: 'n' arrives with the message here
}
