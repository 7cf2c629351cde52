#pragma once

#include "link/handlers.hpp"
#include "link/search.hpp"

namespace twolane::analyzer {

// What an exception's type says by itself.
enum class Nature { domain, infrastructure, invariant, unclassified };

// A throw as its author meant it: for a throw helper, the call and the caller's guard.
struct Site {
  const Escapes::Instance* instance = nullptr;
  const Throw* origin = nullptr;
  Location location;
  Place place;
  const Guard* guard = nullptr;
  std::string message;
  std::vector<Location> also_at;  // macro bodies, and the helpers' own lines
  std::size_t helpers = 0;        // how many calls lie between `location` and the throw

  const CatchClause* clause() const {
    return place.clause == 0 ? nullptr : &instance->function->clauses[place.clause - 1];
  }
};

Site site_of(const Escapes::Raise& raise);

// Tells business rules from outages and bugs.
class Judge {
 public:
  Judge(const HandledProgram& program, const Options& options) : program_(program), options_(options) {}

  Nature nature(Id type);
  std::string name(Id type) const;
  bool looks_like_business(const Site& site);
  // Whether a throw only stands in for whatever its wide clause caught, and so says nothing of the lane. It
  // does not if the clause also makes a DomainError, which is then taken to be what becomes of the business rules.
  bool only_wraps(const Site& site);
  // Whether a clause throws a DomainError, or with `refusal` false anything else: by itself, or by a function that it
  // leaves the decision to.
  bool clause_throws(const Escapes::Instance& instance, std::uint32_t clause, bool refusal);

 private:
  bool decides_for_clause(const Escapes::Instance& callee, const Call& call) const;
  bool throws_for_clause(const Escapes::Instance& caller, const Escapes::Instance& callee, Id type) const;
  Nature compute_nature(Id type) const;
  std::string type_names(Id type) const;
  bool guard_suggests_business(const Site& site);
  bool caught_business_failure(const Site& site);

  const HandledProgram& program_;
  const Options& options_;
  std::unordered_map<Id, Nature> natures_;
  std::unordered_map<Escapes::NodeId, bool> business_catches_;
  int catch_depth_ = 0;
};

// Whether the handler's fail policy has a rule for this very type. A rule for a `std` type is too wide to show that
// anyone thought of this throw.
bool policy_names(const Handler& handler, const Type* type);

// Whether a clause takes outages along with everything else.
bool is_catch_all(const CatchClause& clause);

}  // namespace twolane::analyzer
