#pragma once

#include <string>
#include <vector>

#include "survey.hpp"

namespace twolane::tool {

/// A way to lose or repeat messages that no client can prevent.
struct Hazard {
  /// "policy", "no_consumer" or "shared_command".
  std::string kind;
  /// False for one that does no harm while services run and are stopped cleanly.
  bool fails = true;
  std::vector<std::string> queues;
  /// Not yet safe to print.
  std::string text;
  /// Shell commands that end it.
  std::vector<std::string> commands = {};
};

/// The management API's lists. They are empty when the login may not see them.
struct Policies {
  std::string vhost;
  Json ordinary;
  Json operators;
};

/// With `service`, only those that touch its queues.
std::vector<Hazard> hazards_in(const Survey& survey, const Policies& policies, const std::string& service);

}  // namespace twolane::tool
