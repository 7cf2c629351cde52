// A throw cannot happen when a condition on the way to it is constant.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <limits>

#include "order.hpp"

struct Printer {
  bool is_done(int) const { return true; }
};
struct Scanner {
  bool is_done(int n) const { return n == 0; }
};
template <class Codec>
void print(const Codec& codec, int n) {
  if (!codec.is_done(n)) throw Error("x");
}
template <class Codec>
void transfer(const Codec& codec, int n) {
  if (!codec.is_done(n)) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
void below(int n) {
  if (n > 9) throw Error("x");
}
void lenient(int n, bool is_strict = false) {
  if (is_strict && n > 9) throw Error("x");
  if (is_strict) below(n);
}
void either(int n, bool is_strict) {
  if (is_strict && n > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void constants(int n, int m) {
  print(Printer(), n);
  transfer(Printer(), n);
  transfer(Scanner(), m);
  lenient(n);
  either(n, false);
  either(n, true);
}

enum class State { open, paid, shipped };
int every_state(State state) {
  switch (state) {
    case State::open:
    case State::paid:
    case State::shipped:
      return 1;
  }
  throw Error("x");
}
void every_state_in_a_chain(State state) {
  if (state == State::open || state == State::shipped) return;
  if (state == State::paid) return;
  throw Error("x");
}
void states_left(State state) {
  if (state == State::open) return;
  if (state == State::paid) return;
  throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
int region;

HANDLER void defaults(State state, const std::string& method) {
  every_state(state);
  every_state_in_a_chain(state);
  states_left(state);
  if (region == 1) {
  } else if (region == 2) {
  } else {
    throw Error("x");
  }
  if (method == "card") {
  } else if (method == "cash") {
  } else {
    throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  switch (state) {
    case State::open:
      break;
    default:
      throw Error("x");
      // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}

template <class Narrow, class Wide>
void fits_everywhere(Wide n) {
  if (n > std::numeric_limits<Narrow>::max()) throw Error("x");
  if (std::numeric_limits<Narrow>::min() > n) throw Error("x");
}
HANDLER void limits_of_types(int n, unsigned short port) {
  fits_everywhere<long long>(n);
  if (port > 65535) throw Error("x");
  if (port > 65534) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n > 0xffffffffULL) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
