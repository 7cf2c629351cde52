// twolane-non-domain-throw: a business rule that is thrown as something other than a DomainError.
#include "rules/checks/checks.hpp"

namespace twolane::analyzer {
namespace {

std::string describe(const Guard& guard) {
  const bool is_default = guard.shape == Guard::Shape::fallback || guard.shape == Guard::Shape::exhausted;
  if (guard.text.empty()) return "thrown when this finds nothing";
  return is_default ? "thrown when no case matches " + quoted(guard.text) : "the guard is " + quoted(guard.text);
}

}  // namespace

void check_non_domain_throw(const CheckScope& scope, const Escape& escape, const Site& site) {
  Judge& judge = scope.judge;
  const Id type = site.origin->type;
  if (!scope.options.is_on(Check::non_domain_throw) || judge.nature(type) != Nature::unclassified) return;
  const bool is_business = judge.looks_like_business(site);
  Finding* finding =
      is_business || scope.options.strict ? scope.findings.open(Check::non_domain_throw, site, judge) : nullptr;
  if (!finding) return;
  const std::string name = quoted(judge.name(type));
  const std::string consequence = "the message is retried or parked, and its sender gets no rejection";
  if (site.origin->is_lookup) {
    finding->message = "a key from the message that is not in the map looks like a business rule, but 'at' throws " +
                       name + ": " + consequence;
  } else if (is_business) {
    finding->message = "this looks like a business rule, but " + name + " is not a DomainError: " + consequence;
  } else {
    finding->message = name + " is not a DomainError, an InfrastructureError or an InvariantError: " + consequence;
  }
  if (site.guard->location) scope.findings.note(*finding, site.guard->location, describe(*site.guard));
  scope.findings.add_way(*finding, escape, site.helpers);
  if (site.helpers > 0) scope.findings.note(*finding, site.origin->location, "the helper throws here");
}

}  // namespace twolane::analyzer
