// A value that middleware has set in the context belongs to the message.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include "shop.hpp"

struct Tenant {
  bool is_blocked = false;
};

void reserve(const Reserve& /*command*/, twolane::Context& context) {
  if (context.get<Tenant>().is_blocked) throw std::runtime_error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (context.attempt() > 3) throw std::runtime_error("x");
  if (!context.find<Tenant>()) throw std::runtime_error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}
