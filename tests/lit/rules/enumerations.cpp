// Throws for an enumerator that the code does not take.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build

#include <map>

#include "order.hpp"

enum class Target { allow, block, none };

HANDLER void a_default_with_enumerators(Target target) {
  switch (target) {
    case Target::allow:
    case Target::block:
      break;
    case Target::none:
    default:
      throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}

HANDLER void a_default_alone(Target target) {
  switch (target) {
    case Target::allow:
    case Target::block:
    case Target::none:
      break;
    default:
      throw Error("x");
  }
}

std::map<Target, std::string> names;
std::string name_of(Target target) {
  for (const auto& [value, name] : names) {
    if (value == target) return name;
  }
  throw Error("x");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}may be a business rule
}
HANDLER void a_table_of_names(Target target) { name_of(target); }

struct Frame {
  explicit Frame(int byte) : target(static_cast<Target>(byte)) {}
  Target target;
};

HANDLER void a_number_that_is_cast(int byte) {
  switch (Frame(byte).target) {
    case Target::allow:
    case Target::block:
    case Target::none:
      break;
    default:
      throw Error("x");
      // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  }
}
