#include "rules/judge.hpp"

#include <algorithm>

#include "model/words.hpp"
#include "rules/vocabulary.hpp"

namespace twolane::analyzer {
namespace {

bool is_any_of(Id type, std::initializer_list<std::string_view> standard_names) {
  return std::ranges::any_of(standard_names, [&](std::string_view name) { return type == standard_type(name); });
}

// `db::Error` says something by its namespace, but `db::InsufficientFunds` is no database failure. Nor does a
// namespace say anything if the handler is in it too.
std::string telling_part(const std::string& name, std::string_view handler) {
  const std::string untemplated = name.substr(0, name.find('<'));
  std::string last = untemplated.substr(untemplated.rfind(':') + 1);
  if (handler.starts_with(untemplated.substr(0, untemplated.size() - last.size()))) return last;
  return is_one_of(last, "Error|error|Exception|exception|Failure|failure") ? untemplated : last;
}

}  // namespace

bool policy_names(const Handler& handler, const Type* type) {
  return type && type->home != Type::Home::standard && std::ranges::count(handler.policy, type->id, &Target::id) != 0;
}

bool is_catch_all(const CatchClause& clause) {
  return clause.type == 0 || is_any_of(clause.type, {"exception", "runtime_error"});
}

std::string Judge::name(Id type) const {
  const Type* known = program_.program().type(type);
  return known ? known->name : "?";
}

Nature Judge::nature(Id type) {
  const auto [entry, is_new] = natures_.try_emplace(type);
  if (is_new) entry->second = compute_nature(type);
  return entry->second;
}

Nature Judge::compute_nature(Id id) const {
  const Type* type = program_.program().type(id);
  if (!type) return Nature::unclassified;
  std::vector<Id> family = type->public_bases;
  family.insert(family.begin(), id);
  for (const Id member : family) {
    if (member == runtime_type("DomainError") || options_.domain_bases.matches(name(member))) return Nature::domain;
  }
  for (const Id member : family) {
    if (member == runtime_type("InvariantError")) return Nature::invariant;
    if (member == runtime_type("InfrastructureError") || options_.infrastructure_types.matches(name(member)) ||
        is_any_of(member, {"system_error", "bad_alloc"}) || name(member) == "std::ios_base::failure") {
      return Nature::infrastructure;
    }
  }
  if (type->home == Home::runtime) return Nature::infrastructure;
  return type->home == Home::library ? Nature::foreign : Nature::unclassified;
}

bool Judge::only_wraps(const Site& site) {
  const Id type = site.origin->type;
  if (!site.clause() || site.origin->is_library || !is_judged(nature(type))) return false;
  if (verdict(site).reason == Verdict::Reason::passes_on) return true;
  if (site.guard->shape != Guard::Shape::unconditional) return false;
  // A clause for one type that is reported itself stands for the rules that it catches.
  if (!is_catch_all(*site.clause()) && verdict(site).confidence == Confidence::likely) return false;
  const Tone tone = tone_of({site.message.all(), type_names(type), ""});
  return verdict(site).reason != Verdict::Reason::caught_refusal && !tone.outage && !tone.declares_bug &&
         (tone.refusal || !tone.machinery) && !clause_throws(*site.instance, site.place.clause, true);
}

bool Judge::only_parses(const Site& site) {
  const auto& arriving = program_.escapes().node(site.instance->caught(site.place.clause)).types;
  const auto is_librarys = [&](Id type) { return program_.library_throws().is_thrown_type(type); };
  const Decision decision = decision_at(site, true);
  return !arriving.empty() && std::ranges::all_of(arriving, is_librarys) && !has(decision.nearest, origin::status);
}

bool Judge::is_about_status(const Site& site) {
  const Decision decision = decision_at(site, false);
  return decision.is_inside_failure || (decision.handler.term == 0 && has(decision.nearest, origin::status) &&
                                        !has(decision.nearest, origin::sender));
}

bool Judge::clause_throws(const Escapes::Instance& instance, std::uint32_t clause, bool refusal) {
  const Escapes& escapes = program_.escapes();
  const auto is_wanted = [&](Id type) { return (nature(type) == Nature::domain) == refusal; };
  for (const Throw& site : instance.function->throws) {
    if (site.place.clause == clause && is_wanted(site.type)) return true;
  }
  for (std::uint32_t block = 0; block <= instance.function->blocks.size(); ++block) {
    for (const Escapes::Edge& edge : escapes.node(instance.block(block)).in) {
      if (!edge.call || edge.call->place.clause != clause) continue;
      const Escapes::Instance& callee = *escapes.node(edge.from).instance;
      if (edge.from != callee.body || !decides_for_clause(callee, *edge.call)) continue;
      for (const Id type : escapes.node(callee.body).types) {
        if (is_wanted(type) && throws_for_clause(instance, callee, type)) return true;
      }
    }
  }
  return false;
}

// True for a throw helper, and for a function that inspects the exception. False for a rollback that may fail.
bool Judge::decides_for_clause(const Escapes::Instance& callee, const Call& call) const {
  const auto is_exception = [&](Id id) {
    const Type* type = program_.program().type(id);
    return id == standard_type("exception") ||
           (type && std::ranges::count(type->public_bases, standard_type("exception")) != 0);
  };
  const auto is_caught = [](const Argument& argument) {
    return std::ranges::count(argument.value, Source::Kind::caught, &Source::kind) != 0;
  };
  return callee.function->is_throw_helper || callee.current_exception != Escapes::no_node ||
         std::ranges::any_of(callee.function->parameter_types, is_exception) ||
         std::ranges::any_of(call.arguments, is_caught);
}

// Whether the callee throws `type` in response to the caught exception, as opposed to rethrowing or failing itself.
bool Judge::throws_for_clause(const Escapes::Instance& caller, const Escapes::Instance& callee, Id type) {
  const auto hands_decision_on = [&](const Search::Hop& hop) {
    return hop.callee != &caller && decides_for_clause(*hop.callee, *hop.call);
  };
  Search search(program_.escapes());
  return std::ranges::any_of(search.run(callee.body, type), [&](const Search::Hit& hit) {
    if (!hit.raise->site || !std::ranges::all_of(search.way_to(hit), hands_decision_on)) return false;
    return callee.function->is_throw_helper || !is_about_status(site_of(hit));
  });
}

std::string Judge::type_names(Id type, std::string_view handler) const {
  const Type* known = program_.program().type(type);
  if (!known || known->home == Home::standard) return {};
  std::string names = telling_part(known->name, handler);
  for (const Id base : known->public_bases) {
    const Type* base_type = program_.program().type(base);
    if (base_type && base_type->home != Type::Home::standard) names += " , " + telling_part(base_type->name, handler);
  }
  return names;
}

}  // namespace twolane::analyzer
