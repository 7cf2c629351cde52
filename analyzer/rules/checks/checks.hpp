#pragma once

#include <algorithm>

#include "rules/findings.hpp"
#include "rules/lanes.hpp"

namespace twolane::analyzer {

// What a check is given for one program.
struct CheckScope {
  const HandledProgram& program;
  Judge& judge;
  const Options& options;
  const Listeners& listeners;
  Findings& findings;

  // Whether a function whose findings are wanted has any such entries. If none has, a check need not walk the program.
  template <class List>
  bool decides_any(List Function::* entries) const {
    return std::ranges::any_of(program.program().functions(), [&](const Function* function) {
      return !(function->*entries).empty() && findings.decides(*function);
    });
  }
};

// Gives each check the handlers of the program, and the throws that leave them.
void run_checks(const CheckScope& scope);

// Returns whether the throw switches lanes, in which case no other check judges it.
bool check_lane_switch(const CheckScope& scope, const Escape& escape, const Site& site);
void check_non_domain_throw(const CheckScope& scope, const Escape& escape, const Site& site);
// Notes where the value that decides a throw left the message.
void note_evidence(const HandledProgram& program, const Verdict& verdict,
                   llvm::function_ref<void(const Location&, std::string)> note);
void check_missing_on_error(const CheckScope& scope, const Handler& handler);
void check_unheard_rejection(const CheckScope& scope, const Handler& handler);
// Why a clause does not swallow what it catches. Empty if it does.
std::string_view excuse_of_clause(const CheckScope& scope, const Handler& handler, const Escapes::Instance& instance,
                                  std::uint32_t clause);
void check_swallowed_failures(const CheckScope& scope);
void check_sends_outside_context(const CheckScope& scope);

}  // namespace twolane::analyzer
