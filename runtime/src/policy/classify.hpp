#pragma once

#include <string>
#include <vector>

#include <twolane/fail_policy.hpp>

#include "policy/exception_view.hpp"

namespace twolane::detail {

struct Classification {
  Category category = Category::persistent;
  /// The exception, or one nested in it, is an `InfrastructureError`.
  bool known_outage = false;
  /// A sentence for each classifier that threw.
  std::vector<std::string> warnings = {};
};

/// Applies a fail policy's rules to an exception.
Classification classify(const Thrown& thrown, const PolicySettings& policy);

/// For use in a catch clause: says that `who`, a function of the user's, threw the current exception.
std::string threw(const std::string& who);

}  // namespace twolane::detail
