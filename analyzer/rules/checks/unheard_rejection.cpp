// twolane-unheard-rejection: a rejection that nothing listens for.
#include "rules/checks/checks.hpp"

namespace twolane::analyzer {

void check_unheard_rejection(const CheckScope& scope, const Handler& handler) {
  if (!scope.options.is_on(Check::unheard_rejection) || !scope.options.report_unheard ||
      scope.program.program().workspace().extent().is_partial)
    return;
  if (handler.mapping != Subscription::Mapping::mapper) return;
  if (!scope.findings.decides(*handler.owner)) return;
  scope.program.program().slice().ask({Dependency::Kind::listeners});
  for (const Message& event : handler.subscription->rejections) {
    const NameList& elsewhere = scope.options.heard_elsewhere;
    if (!scope.listeners.of(event).empty() || elsewhere.matches(event.name) || elsewhere.matches(event.topic)) continue;
    if (Finding* finding = scope.findings.open(Check::unheard_rejection, handler, event.type)) {
      finding->subject += " " + event.name;
      finding->message = "nothing in the analysed programs listens for " + quoted(event.name) +
                         (event.topic.empty() ? "" : " on " + quoted(event.topic)) + ": a refused " +
                         quoted(handler.subscription->message.name) + " would go unnoticed";
    }
  }
}

}  // namespace twolane::analyzer
