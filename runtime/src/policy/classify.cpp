#include "policy/classify.hpp"

#include <algorithm>

#include "codec/text.hpp"

namespace twolane::detail {
namespace {

template <class Exception>
bool is_a(const Thrown& thrown) {
  return dynamic_cast<const Exception*>(thrown.standard) != nullptr;
}

std::optional<Category> opinion_of(const Rule& rule, const Thrown& thrown, std::vector<std::string>& warnings) {
  // A rule written for outages, such as transient<std::exception>, must not make a business rule retry.
  if (thrown.domain != nullptr && !rule.names_domain_error) return std::nullopt;
  if (rule.type != nullptr) return rule.matches(thrown.pointer) ? std::optional(rule.category) : std::nullopt;
  if (thrown.standard == nullptr) return std::nullopt;
  try {
    return rule.classifier(*thrown.standard);
  } catch (...) {
    warnings.push_back(threw("a classifier, which so has no opinion,"));
    return std::nullopt;
  }
}

Category category_of(const std::vector<Thrown>& chain, const PolicySettings& policy,
                     std::vector<std::string>& warnings) {
  for (const Thrown& thrown : chain) {
    for (const Rule& rule : policy.rules) {
      if (const auto opinion = opinion_of(rule, thrown, warnings)) return *opinion;
    }
    // An exception that is nested in a `DomainError` is no reason to retry it.
    if (thrown.domain != nullptr) break;
  }
  for (const Thrown& thrown : chain) {
    if (thrown.domain != nullptr || is_a<InvariantError>(thrown)) return Category::persistent;
    if (is_a<InfrastructureError>(thrown)) return Category::transient;
  }
  return policy.fallback;
}

}  // namespace

std::string threw(const std::string& who) {
  const Thrown thrown = inspect(std::current_exception());
  return who + " threw " + thrown.type_name() + ": " + quote(thrown.what());
}

Classification classify(const Thrown& thrown, const PolicySettings& policy) {
  const std::vector<Thrown> chain = chain_of(thrown);
  Classification result;
  result.category = category_of(chain, policy, result.warnings);
  result.known_outage = thrown.domain == nullptr && std::ranges::any_of(chain, is_a<InfrastructureError>);
  return result;
}

}  // namespace twolane::detail
