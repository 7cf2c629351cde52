// A code that an exception carries says more than the name of its type.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <cerrno>
#include <vendor.hpp>

#include "order.hpp"

struct ErrnoError : std::exception {
  explicit ErrnoError(int code);
};
struct ConnectionError : std::exception {
  ConnectionError(int code, const char* text);
};
struct Located : std::exception {
  Located(const char* file, int line);
};
enum class Code { conflict, other };
struct Failure : std::exception {
  Failure(Code code, const char* text);
};

std::map<std::string, int> sizes;
struct Catalog {
  bool add(const std::string& name);
} catalog;

HANDLER void error_numbers(const Order& order) {
  if (sizes[order.id] == 1) throw ErrnoError(ENOTEMPTY);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (sizes[order.id] == 2) throw ErrnoError(EIO);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

HANDLER void statuses(const Order& order) {
  if (sizes[order.id] == 1) throw ConnectionError(404, "x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (sizes[order.id] == 2) throw ConnectionError(503, "x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  if (!catalog.add(order.id)) throw Failure(Code::conflict, "unable to add it");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!catalog.add(order.text)) throw Failure(Code::other, "unable to add it");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

void fail(int line) { throw Located("a.cpp", line); }
HANDLER void a_line_is_no_code(const Order& order) {
  if (sizes[order.id] == 1) fail(500);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

[[noreturn]] void throw_code(int code) { throw ErrnoError(code); }
HANDLER void through_a_helper(const Order& order) {
  if (sizes[order.id] == 1) throw_code(EEXIST);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (sizes[order.id] == 2) throw_code(EIO);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}

HANDLER void a_parser_that_runs_out_of_memory(const Order& order) {
  enum { PCRE_ERROR_NOMATCH = -1, PCRE_ERROR_NO_MEMORY = -6 };
  const int result = pcre_exec("x", order.text.c_str());
  if (result == PCRE_ERROR_NO_MEMORY) throw Error("x");
  if (result == PCRE_ERROR_NOMATCH) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
