#include "policy/check_policy.hpp"

#include <algorithm>
#include <cmath>

#include "policy/exception_view.hpp"

namespace twolane::detail {
namespace {

constexpr int most_retries = 1'000'000;

const char* fault_in(const Retries& retries) {
  if (retries.count < 0 || retries.immediate < 0) return "has a negative count";
  if (retries.count > most_retries) return "has a count over 1000000";
  if (retries.immediate > retries.count) return "has more immediate retries than retries";
  if (retries.wait.count() < 0 || retries.cap.count() < 0) return "has a negative wait";
  if (std::max(retries.wait, retries.cap) > Retries::longest_wait) return "has a wait over 49 days";
  if (retries.cap < retries.wait) return "has a cap below its first wait";
  if (!std::isfinite(retries.factor) || retries.factor < 1) return "has a factor that is not 1 or more";
  return nullptr;
}

std::string spelling(const Rule& rule) {
  std::string method(to_string(rule.category));
  std::ranges::replace(method, '-', '_');
  return method + '<' + demangled(*rule.type) + '>';
}

bool shadows(const Rule& earlier, const Rule& later) {
  if (earlier.type == nullptr || later.type == nullptr) return false;
  return (earlier.names_domain_error || !later.names_domain_error) && earlier.matches_pointer(later.null_pointer());
}

}  // namespace

void check_policy(const PolicySettings& policy, const std::string& owner) {
  const auto refuse = [&](const std::string& why) { throw ConfigurationError(owner + ": " + why); };
  if (const char* fault = fault_in(policy.transient)) refuse(std::string("transient_retries ") + fault);
  if (const char* fault = fault_in(policy.semi_transient)) refuse(std::string("semi_transient_retries ") + fault);
  if (std::ranges::any_of(policy.rules, [](const Rule& rule) { return rule.type == nullptr && !rule.classifier; })) {
    refuse("a classifier is empty");
  }
  if (!policy.breaker) return;
  if (policy.breaker->threshold < 2) {
    refuse("a circuit breaker's threshold must be 2 or more, so that one bad message cannot open it");
  }
  for (const auto& [name, time] : {std::pair{"probe_interval", policy.breaker->probe_interval},
                                   {"window", policy.breaker->window},
                                   {"give_up_after", policy.breaker->give_up_after}}) {
    if (time.count() > 0 && time <= Retries::longest_wait) continue;
    refuse(std::string("a circuit breaker's ") + name + " must be positive, and 49 days at most");
  }
}

std::vector<std::string> unreachable_rules(const PolicySettings& policy) {
  std::vector<std::string> sentences;
  for (auto later = policy.rules.begin(); later != policy.rules.end(); ++later) {
    const auto earlier =
        std::find_if(policy.rules.begin(), later, [&](const Rule& rule) { return shadows(rule, *later); });
    if (earlier == later) continue;
    sentences.push_back("the rule " + spelling(*later) + " is unreachable, because " + spelling(*earlier) +
                        " comes before it");
  }
  return sentences;
}

}  // namespace twolane::detail
