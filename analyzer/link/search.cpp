#include "link/search.hpp"

#include <algorithm>
#include <limits>

namespace twolane::analyzer {
namespace {

constexpr std::size_t no_step = std::numeric_limits<std::size_t>::max();

}  // namespace

std::vector<Search::Hit> Search::run(Escapes::NodeId start, Id type) {
  std::vector<Hit> hits;
  std::size_t next = steps_.size();
  const auto visit = [&](const Step& step) {
    if (escapes_.carries(step.node, type) && visited_.insert(combine(type, step.node)).second) steps_.push_back(step);
  };
  for (visit({start, no_step, nullptr}); next < steps_.size(); ++next) {
    const Escapes::NodeId at = steps_[next].node;
    for (const Escapes::Raise& raise : escapes_.node(at).raises) {
      if (raise.type == type) hits.push_back({&raise, next});
    }
    for (const Escapes::Edge& edge : escapes_.node(at).in) {
      if (edge.call || escapes_.route(edge.from, type) == at) visit({edge.from, next, edge.call});
    }
  }
  return hits;
}

std::vector<Search::Hop> Search::way_to(const Hit& hit) const {
  std::vector<Hop> hops;
  for (const Step* step = &steps_[hit.step]; step->previous != no_step; step = &steps_[step->previous]) {
    if (!step->call) continue;
    hops.push_back(
        {escapes_.node(steps_[step->previous].node).instance, step->call, escapes_.node(step->node).instance});
  }
  std::ranges::reverse(hops);
  return hops;
}

}  // namespace twolane::analyzer
