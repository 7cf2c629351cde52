#pragma once

#include <map>

#include "link/handlers.hpp"
#include "link/provenance/conditions.hpp"
#include "rules/site.hpp"
#include "rules/verdict.hpp"

namespace twolane::analyzer {

// How an exception is classified by its type alone.
enum class Nature {
  domain,
  infrastructure,
  invariant,
  foreign,  // a third party's, which the project throws itself
  unclassified,
};

// Whether the throws of such a type are judged one by one.
inline bool is_judged(Nature nature) { return nature == Nature::unclassified || nature == Nature::foreign; }

// Tells business rules from outages and bugs.
class Judge {
 public:
  Judge(const HandledProgram& program, const Options& options) : program_(program), options_(options) {}

  Nature nature(Id type);
  std::string name(Id type) const;
  // If `escapes` is set, callers that catch the exception and do not rethrow it are ignored.
  const Verdict& verdict(const Site& site, bool escapes = true);
  // Whether the nearest condition that decides a throw tests the status of an I/O operation.
  bool is_about_status(const Site& site);
  // For a throw in a catch clause: whether all that can fail in the try block is a library's parsing or lookup.
  bool only_parses(const Site& site);
  // Whether a throw only wraps whatever its clause caught, and so says nothing about the lane. False if the
  // clause also throws a DomainError, because business rules are then assumed to become that DomainError.
  bool only_wraps(const Site& site);
  // Whether a clause throws a DomainError (any other type if `refusal` is false), either directly or through a function
  // that decides for it.
  bool clause_throws(const Escapes::Instance& instance, std::uint32_t clause, bool refusal);

 private:
  // The callers that have been chosen for a throw's context, from the throw upwards.
  using Chain = std::deque<Frame>;

  // judge.cpp
  bool decides_for_clause(const Escapes::Instance& callee, const Call& call) const;
  bool throws_for_clause(const Escapes::Instance& caller, const Escapes::Instance& callee, Id type);
  Nature compute_nature(Id type) const;
  std::string type_names(Id type, std::string_view handler = {}) const;

  // appearance.cpp
  Appearance appearance_of(const Site& site, const CallContext& context, const Verdict& verdict);

  // evidence.cpp
  bool tests_unnamed_value(const Site& site) const;
  Verdict best_of_callers(const Site& site, Chain& chain, bool escapes, int& budget);
  bool passes(const CallContext::Caller& caller, Id type) const;
  Verdict evidence_of_library_call(const LibraryThrow& call, const Frame& frame) const;
  Verdict evidence_of_throw(const Site& site, const Chain& chain);
  Verdict evidence_of_catch(FrameTerm handler);
  Decision decision_in(const Site& site, const Chain& chain) const;
  Decision decision_at(const Site& site, bool of_try_block) const;

  const HandledProgram& program_;
  const Options& options_;
  std::unordered_map<Id, Nature> natures_;
  std::map<std::tuple<const CallContext*, const Throw*, bool>, Verdict> verdicts_;
  std::map<std::pair<const CallContext*, TermId>, Verdict> catches_;
  int catch_depth_ = 0;
};

// Whether the handler's fail policy has a rule for this very type. A rule for a `std` type is too wide to show that
// anyone thought of this throw.
bool policy_names(const Handler& handler, const Type* type);

// Whether a clause is wide enough to catch infrastructure failures along with everything else.
bool is_catch_all(const CatchClause& clause);

}  // namespace twolane::analyzer
