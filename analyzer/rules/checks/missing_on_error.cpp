// twolane-missing-on-error: a subscription that has no way to answer a DomainError.
#include "rules/checks/checks.hpp"

namespace twolane::analyzer {

void check_missing_on_error(const CheckScope& scope, const Handler& handler) {
  const HandledProgram& program = scope.program;
  Judge& judge = scope.judge;
  using Mapping = Subscription::Mapping;
  if (!scope.options.is_on(Check::missing_on_error)) return;
  if (handler.mapping != Mapping::missing && handler.mapping != Mapping::never_rejects) return;
  if (!scope.findings.decides(*handler.owner)) return;
  const Subscription& subscription = *handler.subscription;

  // Middleware is given the handler by the runtime, so its own calls do not lead there.
  for (const Escapes::Instance* entry : handler.entries)
    program.program().slice().ask({Dependency::Kind::below, entry->function->id});
  const Escapes::Instance* culprit = nullptr;
  Id type = 0;
  for (const Escapes::Instance* entry : handler.outermost()) {
    if (entry->function->is_noexcept) continue;
    for (const Id escaping : program.escapes().node(entry->body).types) {
      const bool is_better = type == 0 || type == unseen_domain_error;
      if (is_better && (escaping == unseen_domain_error || judge.nature(escaping) == Nature::domain)) {
        culprit = entry;
        type = escaping;
      }
    }
  }
  const bool escapes = culprit && type != unseen_domain_error;
  const bool may_escape = culprit || handler.is_unseen;
  if (handler.mapping == Mapping::never_rejects ? !escapes : !subscription.is_command && !may_escape) return;
  Finding* finding = scope.findings.open(Check::missing_on_error, handler, subscription.message.type);
  if (!finding) return;

  finding->domain_error_escapes = escapes;
  const std::string what = (subscription.is_command ? "command " : "event ") + quoted(subscription.message.name);
  const std::string lacks =
      what + (handler.has_null_mapper ? " has a null on_error mapper" : " has no on_error mapper");
  if (handler.mapping == Mapping::never_rejects) {
    finding->message = what + " is marked never_rejects, but " + quoted(judge.name(type)) +
                       " can escape its handler: the message would be parked, and no rejection published";
  } else if (subscription.is_command) {
    finding->message = lacks + ": a DomainError would park it, and its sender would get no rejection";
  } else if (escapes) {
    finding->message =
        lacks + ", but " + quoted(judge.name(type)) + " can escape its handler: the event would be parked";
  } else {
    finding->message = lacks + ", and its handler calls code that cannot be seen: a DomainError would park the event";
  }
  if (!culprit || (!escapes && subscription.is_command)) return;
  Search search(program.escapes());
  const std::vector<Search::Hit> hits = search.run(culprit->body, type);
  if (hits.empty()) return;
  const Escape escape{handler, *culprit, search, hits.front()};
  if (const Call* call = hits.front().raise->unseen) {
    scope.findings.note(*finding, call->location, "what " + quoted(call->callee_name) + " throws cannot be seen");
  } else {
    const Site site = site_of(*hits.front().raise);
    scope.findings.add_way(*finding, escape, site.helpers);
    scope.findings.note(*finding, site.location, quoted(judge.name(type)) + " is thrown here", true);
  }
}

}  // namespace twolane::analyzer
