// Checks of an object's own state drop to `possible` where they are usually invariants.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

struct Digits;
struct Amount {
  void add(const Amount& other) {
    if (!digits) throw Error("the amount is uninitialized");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
    if (!other.digits) throw Error("the other amount is uninitialized");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
  void round() {
    if (!digits) throw Error("kein Betrag");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  Digits* digits = nullptr;
};
std::map<std::string, Amount> amounts;

HANDLER void null_members(const Order& order) {
  amounts[order.id].add(amounts[order.text]);
  amounts[order.id].round();
}

struct Record {
  int size = 0;
  int version = 0;
};
struct CorruptRecord : Error {
  using Error::Error;
};
std::map<std::string, Record> records;
bool is_on;

void keep(const Record& record) {
  if (record.size > 9) throw Error("too large");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (record.version > 9) throw CorruptRecord("bad version");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}
void table(const Record& record) {
  if (is_on) keep(record);
}
void store(const Record& record) {
  if (is_on) table(record);
}
void service(const Record& record) {
  if (is_on) store(record);
}
HANDLER void far_below_a_handler(const Order& order) {
  if (is_on) service(records[order.id]);
}

struct Pool;
struct Backend {
  void begin() {
    if (!pool) throw Error("a pool is required");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
  Pool* pool = nullptr;
};
Backend main_backend;
Backend& backend_of(const Order& order);

HANDLER void an_object_that_unseen_code_gives(const Order& order) {
  (is_on ? main_backend : backend_of(order)).begin();
}

struct Statement {
  void bind(const std::string& value) {
    if (!impl) throw Error("invalid statement");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
  Digits* impl = nullptr;
};
struct Connection {
  Statement* find_statement(const std::string& table);
} connection;
HANDLER void a_handle_from_unseen_code(const Order& order) { connection.find_statement(order.id)->bind(order.text); }

void debug_assert(bool holds) {
  if (!holds) throw Error("x");
}
void assert_argument(bool holds) {
  if (!holds) throw Error("x");
}
HANDLER void helpers_named_assert(const Order& order) {
  debug_assert(order.quantity != 7);
  assert_argument(order.quantity > 0);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
