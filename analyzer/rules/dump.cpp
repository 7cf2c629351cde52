// A function's summary as text.
#include <array>

#include "rules/explain.hpp"

namespace twolane::analyzer {
namespace {

std::string name_of(TermId term) { return term == 0 ? "-" : "%" + std::to_string(term); }

std::string line_of(const Location& location) { return "line " + std::to_string(location.line); }

std::string text_of(const Workspace& workspace, const Terms& terms, TermId id) {
  constexpr std::array kinds{"number", "literal", "constant", "parameter", "global", "field",   "stored",
                             "join",   "",        "call",     "library",   "output", "chosen",  "branch",
                             "exited", "refused", "loop",     "skipped",   "label",  "handler", "called"};
  constexpr std::array operators{
      "",         "<",         "==",         "<=",      ">",       "!=",   ">=",    "not",      "all", "any",
      "non_null", "has_value", "arithmetic", "address", "content", "each", "index", "downcast", "put", "update"};
  const Term& term = terms[id];
  std::string text =
      term.kind == Term::Kind::operation ? operators.at(term.id) : kinds.at(static_cast<std::size_t>(term.kind));
  if (term.kind == Term::Kind::number) return text + " " + std::to_string(static_cast<std::int64_t>(term.id));
  if (term.kind == Term::Kind::parameter || term.kind == Term::Kind::output || term.kind == Term::Kind::handler) {
    text += " " + std::to_string(term.position);
  } else if (term.is_step() && term.kind <= Term::Kind::refused) {
    text += term.position != 0 ? " true" : " false";
  }
  const std::string& name = workspace.symbol(term.id).name;
  if (term.kind != Term::Kind::operation && !name.empty()) text += " '" + name + "'";
  for (const TermId operand : terms.of(id))
    text += " " + name_of(operand);
  return text;
}

void add_summary(const Workspace& workspace, const Function& function, std::vector<std::string>& lines) {
  lines.push_back("function '" + function.name + "' at " + workspace.path(function.location.file) + ":" +
                  std::to_string(function.location.line) + (function.is_throw_helper ? ", a throw helper" : "") +
                  (function.is_noexcept ? ", noexcept" : ""));
  const auto add = [&](const std::string& text) { lines.push_back("  " + text); };
  const auto type_name = [&](Id type) {
    return workspace.type(type) ? "'" + workspace.type(type)->name + "'" : "anything";
  };
  const auto where = [&](const auto& entry) {
    return " at " + line_of(entry.location) + ", path " + name_of(entry.point.path) +
           (entry.place.block != 0 ? ", in try block " + std::to_string(entry.place.block) : "");
  };
  const Terms& terms = function.terms;
  for (TermId id = 1; id <= terms.size(); ++id)
    add(name_of(id) + " = " + text_of(workspace, terms, id));
  if (terms.result != 0) add("returns " + name_of(terms.result));
  for (std::size_t position = 0; position < terms.outputs.size(); ++position) {
    if (terms.outputs[position] != 0)
      add("leaves parameter " + std::to_string(position) + " as " + name_of(terms.outputs[position]));
  }
  for (const Throw& site : function.throws)
    add("throws " + type_name(site.type) + where(site) + ", guard '" + site.circumstances.guard.text + "'");
  for (const Call& call : function.calls) {
    const auto definitions = workspace.definitions(call.callee);
    const std::string callee = definitions.empty() ? call.callee_name : definitions.front().function->name;
    add(call.kind == Call::Kind::rethrow ? "throws again at " + line_of(call.location)
                                         : "calls '" + callee + "' as " + name_of(call.point.term) + where(call));
  }
  for (const CatchClause& clause : function.clauses)
    add("catches " + type_name(clause.type) + " of try block " + std::to_string(clause.block) + " at " +
        line_of(clause.location));
  for (const Subscription& subscription : function.subscriptions)
    add("subscribes to '" + subscription.message.name + "' at " + line_of(subscription.location));
}

}  // namespace

std::vector<std::string> dump_summaries(const Workspace& workspace, const NameList& names) {
  std::vector<std::string> lines;
  llvm::DenseSet<Id> seen;
  for (const Member& member : workspace.members()) {
    for (const auto& function : member.unit->functions) {
      if (names.matches(function->name) && seen.insert(combine(function->id, function->location.file)).second) {
        add_summary(workspace, *function, lines);
      }
    }
  }
  return lines;
}

}  // namespace twolane::analyzer
