#pragma once

#include <string>
#include <vector>

#include <twolane/fail_policy.hpp>

namespace twolane::detail {

/// Throws `ConfigurationError` for an invalid policy. The error's text begins with `owner`.
void check_policy(const PolicySettings& policy, const std::string& owner);

/// A sentence for each rule that an earlier rule makes unreachable.
std::vector<std::string> unreachable_rules(const PolicySettings& policy);

}  // namespace twolane::detail
