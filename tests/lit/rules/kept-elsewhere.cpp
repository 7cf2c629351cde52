// A throw that no handler's call leads to, and that a handler throws again, is judged by its words alone.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <exception>

#include "order.hpp"

struct Parser {
  void on_element(int depth) {
    try {
      if (depth > 9) throw Error("invalid element");
      // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
      if (depth < 0) throw Error("x");
      // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
    } catch (...) {
      kept = std::current_exception();
    }
  }
  void finish() {
    if (kept) std::rethrow_exception(kept);
  }
  std::exception_ptr kept;
};

Parser parser;
void called_by_a_library(int depth) { parser.on_element(depth); }

HANDLER void parse(const Order& order) { parser.finish(); }
