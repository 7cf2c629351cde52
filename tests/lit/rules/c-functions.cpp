// C functions that only compute, and what `errno` means after them.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <math.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "order.hpp"

std::string setting;

HANDLER void error_numbers(const Order& order) {
  std::strtol(order.text.c_str(), nullptr, 10);
  if (errno == ERANGE) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  std::strtol(setting.c_str(), nullptr, 10);
  if (errno == EINVAL) throw Error("x");
  std::strtol(order.id.c_str(), nullptr, 10);
  ::unlink(order.id.c_str());
  if (errno == EIO) throw Error("x");
}

HANDLER void mathematics(double x, double y) {
  if (::hypot(x, y) > 9) throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
