#include "rules/site.hpp"

#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

std::string spaced(const std::string& first, const std::string& second) {
  return first + (first.empty() || second.empty() ? "" : " ") + second;
}

// `my_assert` and `assert_fail` are assertions. `assert_can_ship` and `assert_not_empty` are as often rules.
bool is_assertion(const Function& helper) {
  const std::string_view name = helper.name;
  const Words words(name.substr(name.rfind(':') + 1));
  return words.has_any("assertion|unreachable") ||
         (words.has_any("assert") && (helper.never_returns || words.snake_case(name.size()).ends_with("assert")));
}

// The guard that a throw helper's caller supplies in place of `guard`, or null if the helper decides for itself.
const Guard* callers_guard(const Escapes::Instance& helper, const Guard& guard) {
  const Call& call = *helper.call;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const std::vector<Guard>& condition = call.arguments[i].condition;
    if (!condition.empty() && guard.sole_parameter == parameter_slot(helper.function->id, i)) return &condition.front();
  }
  const bool always_throws = guard.shape == Guard::Shape::unconditional || helper.function->never_returns;
  const Guard& outer = call.circumstances.front().guard;
  return always_throws || outer.is_unwrapped ? &outer : nullptr;
}

}  // namespace

Site site_of(const Escapes::Raise& raise, const CallContext* context) {
  const Throw& origin = *raise.site;
  const Circumstances& first = origin.circumstances;
  Site site{raise.instance, &origin, origin.location, origin.place, &first.guard, first.message, first.macros};
  site.is_assertion = first.is_assertion;
  site.thrower = raise.instance;
  site.context = context;
  while (site.instance->call && site.place.clause == 0 && !origin.is_library) {
    const Guard* guard = callers_guard(*site.instance, *site.guard);
    if (!guard) break;
    const Call& call = *site.instance->call;
    const Circumstances& outer = call.circumstances.front();
    site.also_at.push_back(site.location);
    site.also_at.insert(site.also_at.end(), outer.macros.begin(), outer.macros.end());
    site.message = {spaced(outer.message.narrow, site.message.narrow), spaced(outer.message.all(), site.message.all())};
    site.is_assertion |= outer.is_assertion || is_assertion(*site.instance->function);
    site.instance = site.instance->caller;
    site.location = call.location;
    site.place = call.place;
    site.guard = guard;
    ++site.helpers;
  }
  return site;
}

const CallContext* context_of(const Site& site) {
  const CallContext* context = site.context;
  for (std::size_t helper = 0; context && helper < site.helpers; ++helper)
    context = context->callers.front().context;
  return context;
}

}  // namespace twolane::analyzer
