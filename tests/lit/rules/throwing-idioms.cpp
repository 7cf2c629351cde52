// Code that throws for its caller is reported where it is used, however it is written.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <exception>
#include <sstream>

#include "order.hpp"

struct FatalMessage {
  ~FatalMessage() noexcept(false) {
    if (std::uncaught_exceptions() == 0) throw Error(text.str());
  }
  std::ostream& stream() { return text; }
  std::ostringstream text;
};
struct Discard {
  void operator&(std::ostream&) {}
};
#define NEED(condition) (condition) ? (void)0 : Discard() & FatalMessage().stream()

HANDLER void destructors(const Order& order) {
  if (order.quantity < 1) FatalMessage().stream() << "x";
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  NEED(order.quantity < 99) << "x";
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (order.quantity == 7) FatalMessage().stream() << "internal error";
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
  NEED(::fsync(1) == 0) << "x";
}

void complain(const char* format, ...) {
  char text[80];
  std::va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  throw Error(text);
}
HANDLER void formatted(const Order& order) {
  if (order.quantity < 1) complain("%d", order.quantity);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

int fail(const std::string& text) { throw Error(text); }
HANDLER int with_a_result(const Order& order) {
  return order.quantity > 0 ? order.quantity : fail("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Parser {
  virtual void error(const std::string& text) { throw Error(text); }
  void parse(const std::string& input) {
    if (input.empty()) error("x");
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
};
HANDLER void own_virtual_method(const Order& order) { Parser().parse(order.text); }
