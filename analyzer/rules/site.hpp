#pragma once

#include "link/search.hpp"

namespace twolane::analyzer {

// The place where a throw is reported. For a throw helper, that is its call and the caller's guard.
struct Site {
  const Escapes::Instance* instance = nullptr;
  const Throw* origin = nullptr;
  Location location;
  Place place;
  const Guard* guard = nullptr;
  ThrowText message;
  std::vector<Location> also_at;  // macro bodies, and the helpers' own lines
  std::size_t helpers = 0;        // how many calls lie between `location` and the throw
  bool is_assertion = false;
  const Escapes::Instance* thrower = nullptr;
  const CallContext* context = nullptr;  // of the throw itself; null if it is not known

  const CatchClause* clause() const {
    return place.clause == 0 ? nullptr : &instance->function->clauses[place.clause - 1];
  }
};

Site site_of(const Escapes::Raise& raise, const CallContext* context = nullptr);
inline Site site_of(const Search::Hit& hit) { return site_of(*hit.raise, hit.context); }

// The context of the site's own function: for a throw helper, one of its caller's.
const CallContext* context_of(const Site& site);

}  // namespace twolane::analyzer
