// A handler's object is its message only if it may be a command.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "order.hpp"

struct Ship {
  HANDLER void execute() {
    if (address.empty()) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
  std::string address;
};

struct Service {
  HANDLER void list_orders() {
    if (token.empty()) throw Error("x");
  }
  std::string token;
};

struct Row {
  bool insert();
  std::string name;
};
struct Rename {
  HANDLER void execute() {
    if (!row.insert()) throw Error("x");
  }
  Row row;
};

struct Pool {
  bool is_stopping = false;
};
struct Folder {
  HANDLER void destroy() {
    if (files != 0) throw Error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
    if (pool->is_stopping) throw Error("shutting down");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  }
  int files = 0;
  Pool* pool = nullptr;
};
