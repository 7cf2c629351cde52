// twolane-send-outside-context: a handler that sends through the bus, and not through its Context.
#include <llvm/ADT/STLExtras.h>

#include <map>

#include "link/reach.hpp"
#include "rules/checks/checks.hpp"

namespace twolane::analyzer {
namespace {

void report(const CheckScope& scope, const Handler& handler, const Reach::Visit& visit, const Send& send) {
  Finding* finding = scope.findings.open(Check::send_outside_context, send.location, *visit.instance->function, 0);
  if (!finding) return;
  finding->subject = send.method + " " + send.message;
  const bool is_in_mapper = llvm::is_contained(handler.mappers, visit.start);
  finding->message =
      quoted("Bus::" + send.method) + (is_in_mapper ? " in a mapper sends " : " in a handler sends ") +
      quoted(send.message) +
      (is_in_mapper ? " at once, outside the correlation, and again if the message is delivered again"
                    : " at once, outside the transaction and the correlation, even if the handler then fails");
  for (const Location& location : send.macros)
    finding->also_at.push_back(position_of(scope.program.program().workspace(), location));
  scope.findings.add_way(*finding, handler, *visit.start, visit.way());
}

}  // namespace

void check_sends_outside_context(const CheckScope& scope) {
  if (!scope.options.is_on(Check::send_outside_context) || !scope.decides_any(&Function::sends)) return;
  std::map<Id, Reach> reach_of_bus;
  const auto follow = [&](const Handler& handler, const std::vector<const Escapes::Instance*>& starts) {
    if (!handler.uses_runtime()) return;
    const Id bus = handler.subscription ? handler.subscription->bus : 0;
    Reach& reach = reach_of_bus.try_emplace(bus, scope.program.escapes()).first->second;
    for (const Reach::Visit* visit : reach.run(starts)) {
      for (const Send& send : visit->instance->function->sends) {
        // A Context cannot send through another bus.
        if (!send.is_through_context && !are_different_buses(send.bus, bus)) report(scope, handler, *visit, send);
      }
    }
  };
  for (const Handler& handler : scope.program.handlers()) {
    follow(handler, handler.entries);
    follow(handler, handler.middleware);
  }
  // Last, so that a send that both reach is reported as a handler's.
  for (const Handler& handler : scope.program.handlers())
    follow(handler, handler.mappers);
}

}  // namespace twolane::analyzer
