// Evidence decides, in any language. Words break ties.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <sstream>

#include "order.hpp"

bool is_up;
bool ready();

HANDLER void evidence(int n) {
  if (n == 1) throw Error("Warenkorb ist leer");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 2) throw Error("库存不足");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 3) throw Error("internal transfers need two accounts");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 4) throw Error("the connection has left");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (n == 5) throw Error("disk quota exceeded for this plan");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!is_up) throw Error("Datenbank nicht erreichbar");
}

HANDLER void called_a_bug_by_its_author(int n) {
  if (n == 1) throw Error("internal error");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (n == 2) throw Error("this should never happen");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (n == 3) throw Error("append() called before begin()");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (n == 4) throw Error("internal error, insufficient funds");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void nothing_is_known(int) {
  if (!ready()) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (!ready()) throw Error("connection lost");
  if (!ready()) throw Error("sold out");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!ready()) throw Error(std::string("src/server/order.cpp") + __func__);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

struct ServerError : Error {
  using Error::Error;
};
struct Name {
  std::string text;
  void print(std::string& out) const {
    if (text.empty()) throw Error("attempt to print an unset name");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
    out += text;
  }
};
HANDLER void called_the_programs_own_fault(const Name& name) {
  std::string out;
  name.print(out);
  if (name.text == "a") throw ServerError("failed to store it");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (name.text == "c") throw ServerError("the name is reserved");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (name.text == "b") throw ServerError("invalid name");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void other_senses(const Order& order) {
  if (order.text.empty()) throw Error("the request has no SAML assertion");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (order.quantity == 5) throw Error("impossible to pack five");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (order.quantity == 4) throw Error("delivery impossible");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (order.quantity == 6) throw Error("impossible state");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (order.quantity == 7) throw Error("seven is not implemented");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct WideError : std::exception {
  explicit WideError(const wchar_t* text);
};
HANDLER void wide_text(int) {
  if (!ready()) throw WideError(L"sold out");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!ready()) throw WideError(L"connection lost");
}

namespace db {
struct Exception : std::exception {
  explicit Exception(const char* text);
};
bool accepts(int n);
HANDLER void in_the_programs_own_namespace(int n) {
  if (!accepts(n)) throw Exception("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
}  // namespace db
HANDLER void in_a_layers_namespace(int n) {
  if (!db::accepts(n)) throw db::Exception("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

void set_quantity(int n) {
  if (n < 1) throw Error("attempted to order nothing");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
HANDLER void an_attempt_with_the_message(int n) {
  if (is_up) set_quantity(n);
}

struct SeatUnavailable : Error {
  using Error::Error;
};
struct StorageUnavailable : Error {
  using Error::Error;
};
std::map<int, int> free_seats;

HANDLER void state_that_is_seen_whole(int flight) {
  if (free_seats[flight] == 9) throw Error("no connection between these airports");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (free_seats[flight] == 0) throw SeatUnavailable("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (free_seats[flight] == 1) throw StorageUnavailable("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

struct Timeout : Error {
  using Error::Error;
};
HANDLER void a_wait_that_the_message_limits(int seconds) {
  if (seconds < 1) throw Timeout("timed out waiting for the reply");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

HANDLER void one_stream_for_several_throws(int n) {
  std::ostringstream text;
  if (n == 1) {
    text << "internal error";
    throw Error(text.str());
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
  if (n == 2) {
    text << "two is too few";
    throw Error(text.str());
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}
