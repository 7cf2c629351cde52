// twolane-send-outside-context: a handler that sends through the bus, and not through its Context.
#include <map>

#include "link/reach.hpp"
#include "rules/checks/checks.hpp"

namespace twolane::analyzer {
namespace {

void report(const CheckScope& scope, const Handler& handler, const Reach::Visit& visit, const Send& send) {
  Finding* finding = scope.findings.open(Check::send_outside_context, send.location, *visit.instance->function, 0);
  if (!finding) return;
  finding->subject = send.method + " " + send.message;
  finding->message = quoted("Bus::" + send.method) + " in a handler sends " + quoted(send.message) +
                     " at once, outside the transaction and the correlation, even if the handler then fails";
  for (const Location& location : send.macros)
    finding->also_at.push_back(position_of(scope.program.program().workspace(), location));
  scope.findings.add_way(*finding, handler, *visit.start, visit.way());
}

}  // namespace

void check_sends_outside_context(const CheckScope& scope) {
  if (!scope.options.is_on(Check::send_outside_context)) return;
  std::map<Id, Reach> reach_of_bus;
  for (const Handler& handler : scope.program.handlers()) {
    if (!handler.uses_runtime()) continue;
    const Id bus = handler.subscription ? handler.subscription->bus : 0;
    Reach& reach = reach_of_bus.try_emplace(bus, scope.program.escapes()).first->second;
    for (const auto* starts : {&handler.entries, &handler.middleware}) {
      for (const Reach::Visit* visit : reach.run(*starts)) {
        for (const Send& send : visit->instance->function->sends) {
          // A Context cannot send through another bus.
          if (!send.is_through_context && !are_different_buses(send.bus, bus)) report(scope, handler, *visit, send);
        }
      }
    }
  }
}

}  // namespace twolane::analyzer
