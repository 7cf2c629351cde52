// twolane-lane-switch: a catch clause that moves a failure into the other lane.
#include <algorithm>

#include "rules/checks/checks.hpp"

namespace twolane::analyzer {
namespace {

// Whether the clause rethrows: by `throw;`, directly or in a function that it calls, or through an exception_ptr.
bool is_thrown_again(const Escapes& escapes, const Site& site, std::uint32_t clause) {
  const auto rethrows = [&](const Call& call) {
    return call.kind == Call::Kind::rethrow && call.place.clause == clause;
  };
  return !escapes.node(site.instance->caught(clause)).out.empty() ||
         std::ranges::any_of(site.instance->function->calls, rethrows);
}

// Whether a clause can also throw into the given lane.
bool lets_out(const Escapes& escapes, const Site& site, std::uint32_t clause, bool refusals, Judge& judge) {
  return is_thrown_again(escapes, site, clause) || judge.clause_throws(*site.instance, clause, refusals);
}

// Whether a clause, or an earlier one, rethrows some of what it caught, or throws an infrastructure failure.
bool passes_failures_on(const Escapes& escapes, const Site& site, Judge& judge) {
  for (std::uint32_t clause = 1; clause <= site.place.clause; ++clause) {
    const CatchClause& candidate = site.instance->function->clauses[clause - 1];
    const Nature caught = judge.nature(candidate.type);
    const bool takes_outages =
        clause == site.place.clause || caught == Nature::infrastructure || caught == Nature::foreign;
    if (candidate.block == site.clause()->block && takes_outages && lets_out(escapes, site, clause, false, judge)) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool check_lane_switch(const CheckScope& scope, const Escape& escape, const Site& site) {
  Judge& judge = scope.judge;
  const CatchClause* clause = site.clause();
  if (!scope.options.is_on(Check::lane_switch) || !clause || site.origin->is_library) return false;
  const Id thrown = site.origin->type;
  const Escapes& escapes = scope.program.escapes();
  const Escapes::NodeId caught = site.instance->caught(site.place.clause);
  const auto is_domain = [&](Id type) { return judge.nature(type) == Nature::domain; };

  if (is_domain(thrown)) {
    if (!is_catch_all(*clause) || judge.only_parses(site) || passes_failures_on(escapes, site, judge)) {
      return false;
    }
    if (Finding* finding = scope.findings.open(Check::lane_switch, site, judge)) {
      finding->message = "this turns every failure, outages included, into " + quoted(judge.name(thrown)) +
                         ": a message that a retry would have saved is rejected for good";
      scope.findings.note(*finding, clause->location, "everything is caught here");
      scope.findings.add_way(*finding, escape, site.helpers);
    }
    return true;
  }

  // A rollback that fails while a refusal is handled is an outage of its own.
  if (judge.is_about_status(site)) return false;
  const auto& arriving = escapes.node(caught).types;
  const auto* seen = std::ranges::find_if(arriving, is_domain);
  if (!is_domain(clause->type) && (seen == arriving.end() || lets_out(escapes, site, site.place.clause, true, judge))) {
    return false;
  }
  if (Finding* finding = scope.findings.open(Check::lane_switch, site, judge)) {
    const Id refusal = is_domain(clause->type) ? clause->type : *seen;
    finding->message = "this turns " + quoted(judge.name(refusal)) + " into " + quoted(judge.name(thrown)) +
                       ": the refusal leaves the domain lane, and its sender gets no rejection";
    scope.findings.note(*finding, clause->location, "the DomainError is caught here");
    Search search(escapes);
    if (const auto hits = seen == arriving.end() ? std::vector<Search::Hit>{} : search.run(caught, *seen);
        !hits.empty()) {
      scope.findings.note(*finding, site_of(*hits.front().raise).location,
                          quoted(judge.name(*seen)) + " is thrown here");
    }
    scope.findings.add_way(*finding, escape, site.helpers);
  }
  return true;
}

}  // namespace twolane::analyzer
