#include "link/reach.hpp"

#include <algorithm>

namespace twolane::analyzer {

std::vector<Search::Hop> Reach::Visit::way() const {
  std::vector<Search::Hop> hops;
  for (const Visit* visit = this; visit->previous; visit = visit->previous)
    hops.push_back({visit->previous->instance, visit->call, visit->instance});
  std::ranges::reverse(hops);
  return hops;
}

std::vector<const Reach::Visit*> Reach::run(std::span<const Escapes::Instance* const> starts, Filter follows) {
  std::vector<const Visit*> found;
  const auto add = [&](const Visit& visit) {
    if (visited_.insert(visit.instance).second) found.push_back(&visits_.emplace_back(visit));
  };
  for (const Escapes::Instance* start : starts)
    add({start, start, nullptr, nullptr});
  for (std::size_t next = 0; next < found.size();) {
    const Visit* caller = found[next++];
    for (const Escapes::Step& step : escapes_.steps(*caller->instance)) {
      if (!follows || follows(*caller->instance, step)) add({step.callee, caller->start, caller, step.call});
    }
  }
  return found;
}

}  // namespace twolane::analyzer
