#include "rules/checks/checks.hpp"

#include <deque>

namespace twolane::analyzer {
namespace {

// A business rule that a catch clause wraps is still retried, so it is reported at its original throw.
void check_wrapped_throws(const CheckScope& scope, std::deque<Escape> wrappers) {
  const HandledProgram& program = scope.program;
  Judge& judge = scope.judge;
  Search search(program.escapes(), program.provenance());
  for (std::size_t next = 0; next < wrappers.size(); ++next) {
    const Escape& wrapper = wrappers[next];
    const Site outer = site_of(wrapper.hit);
    const Escapes::NodeId caught = outer.instance->caught(outer.place.clause);
    for (const Id type : program.escapes().node(caught).types) {
      if (type == unseen_domain_error || type == unseen_exception || !is_judged(judge.nature(type)) ||
          policy_names(wrapper.handler, program.program().type(type))) {
        continue;
      }
      for (const Search::Hit& hit : search.run(caught, type, context_of(outer))) {
        const Escape escape{wrapper.handler, wrapper.entry, search, hit, &wrapper};
        const Site site = site_of(hit);
        if (scope.findings.decides(*site.instance->function) && !check_lane_switch(scope, escape, site)) {
          check_non_domain_throw(scope, escape, site);
        }
        if (judge.only_wraps(site)) wrappers.push_back(escape);
      }
    }
  }
}

}  // namespace

void run_checks(const CheckScope& scope) {
  const HandledProgram& program = scope.program;
  Judge& judge = scope.judge;
  // A throw that one subscription's policy excuses must still be judged for the others.
  Search excused(program.escapes(), program.provenance());
  Search unexcused(program.escapes(), program.provenance());
  std::deque<Escape> wrappers;
  for (const Handler& handler : program.handlers()) {
    if (handler.subscription) {
      check_missing_on_error(scope, handler);
      if (!program.program().is_test()) check_unheard_rejection(scope, handler);
    }
    for (const Escapes::Instance* entry : handler.outermost()) {
      if (entry->function->is_noexcept) continue;
      for (const Id type : program.escapes().types_leaving(*entry)) {
        if (type == unseen_domain_error || type == unseen_exception) continue;
        const bool is_excused = policy_names(handler, program.program().type(type));
        Search& search = is_excused ? excused : unexcused;
        for (const Search::Hit& hit : search.run(entry->body, type, &program.provenance().entry(*entry))) {
          const Escape escape{handler, *entry, search, hit};
          const Site site = site_of(hit);
          if (scope.findings.decides(*site.instance->function) && !check_lane_switch(scope, escape, site) &&
              !is_excused)
            check_non_domain_throw(scope, escape, site);
          if (!is_excused && judge.only_wraps(site)) wrappers.push_back(escape);
        }
      }
    }
  }
  check_wrapped_throws(scope, std::move(wrappers));
  check_swallowed_failures(scope);
  check_sends_outside_context(scope);
}

}  // namespace twolane::analyzer
