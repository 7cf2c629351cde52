// twolane-non-domain-throw: a business rule that is thrown as something other than a DomainError.
#include "link/provenance/trace.hpp"
#include "rules/checks/checks.hpp"

namespace twolane::analyzer {
namespace {

std::string describe(const Guard& guard) {
  const bool is_default = guard.shape == Guard::Shape::fallback || guard.shape == Guard::Shape::exhausted;
  if (guard.text.empty()) return "thrown when this finds nothing";
  return is_default ? "thrown when no case matches " + quoted(guard.text) : "the guard is " + quoted(guard.text);
}

std::string what_is_refused(LibraryThrow::Refuses what) {
  switch (what) {
    case LibraryThrow::Refuses::key:
      return "a key from the message that is not in the map";
    case LibraryThrow::Refuses::index:
      return "an index from the message that is out of range";
    case LibraryThrow::Refuses::absence:
      return "a value that the message leaves empty";
    case LibraryThrow::Refuses::rows:
      return "a query for the message that finds no row";
    case LibraryThrow::Refuses::text:
      break;
  }
  return "input from the message that is not well formed";
}

}  // namespace

void note_evidence(const HandledProgram& program, const Verdict& verdict,
                   llvm::function_ref<void(const Location&, std::string)> note) {
  if (verdict.open_call && verdict.confidence)
    note(verdict.open_call, "another caller rules it out, but this call does not");
  if (!verdict.context || verdict.term == 0 || verdict.reason <= Verdict::Reason::unknown) return;
  const Frame frame{verdict.context};
  const Trace trace = trace_to_message(program.provenance(), {&frame, verdict.term});
  const std::string name = trace.name.empty() ? "the value" : quoted(trace.name);
  if (trace.read)
    note(trace.read, name + (trace.is_parameter ? " arrives with the message here" : " is read from the message here"));
  if (trace.lookup) note(trace.lookup, "the message selects state here");
}

void check_non_domain_throw(const CheckScope& scope, const Escape& escape, const Site& site) {
  Judge& judge = scope.judge;
  const Id type = site.origin->type;
  if (!scope.options.is_on(Check::non_domain_throw) || !is_judged(judge.nature(type))) return;
  const Verdict& verdict = judge.verdict(site, !escape.wrapper);
  const LibraryThrow* library = LibraryThrow::from(*site.origin);
  const bool is_strict =
      scope.options.strict && !library && !escape.wrapper && judge.nature(type) == Nature::unclassified;
  if (!verdict.confidence && !is_strict) return;
  const Confidence confidence =
      scope.options.strict && !escape.wrapper ? Confidence::likely : verdict.confidence.value_or(Confidence::likely);
  Finding* finding = scope.findings.open(Check::non_domain_throw, site, judge, confidence);
  if (!finding) return;
  const std::string name = quoted(judge.name(type));
  const std::string consequence = "the message is retried or parked, and its sender gets no rejection";
  const std::string seems =
      verdict.confidence == Confidence::likely ? " looks like a business rule" : " may be a business rule";
  if (library) {
    finding->message =
        what_is_refused(library->what) + seems + ", but " + library->callee + " throws " + name + ": " + consequence;
  } else if (verdict.confidence == confidence) {
    finding->message = "this" + seems + ", but " + name + " is not a DomainError: " + consequence;
  } else {
    finding->message = name + " is not a DomainError, an InfrastructureError or an InvariantError: " + consequence;
  }
  if (site.guard->location) scope.findings.note(*finding, site.guard->location, describe(*site.guard));
  note_evidence(scope.program, verdict,
                [&](const Location& at, std::string text) { scope.findings.note(*finding, at, std::move(text)); });
  scope.findings.add_way(*finding, escape, site.helpers);
  if (site.helpers > 0) scope.findings.note(*finding, site.origin->location, "the helper throws here");
}

}  // namespace twolane::analyzer
