#include "link/search.hpp"

#include <algorithm>
#include <limits>

namespace twolane::analyzer {
namespace {

constexpr std::size_t no_step = std::numeric_limits<std::size_t>::max();

}  // namespace

std::vector<Search::Hit> Search::run(Escapes::NodeId start, Id type, const CallContext* context) {
  std::vector<Hit> hits;
  std::size_t next = steps_.size();
  for (visit({start, no_step, nullptr, context}, type); next < steps_.size(); ++next) {
    const Escapes::NodeId at = steps_[next].node;
    for (const Escapes::Raise& raise : escapes_.nodes_[at].raises) {
      if (raise.type == type) hits.push_back({&raise, next, steps_[next].context});
    }
    for (const Escapes::Edge& edge : escapes_.nodes_[at].in) {
      if (edge.call || escapes_.route(edge.from, type) == at) follow(edge, next, type);
    }
  }
  return hits;
}

void Search::visit(const Step& step, Id type) {
  if (!escapes_.carries(step.node, type)) return;
  const Id key = combine(type + step.node, reinterpret_cast<std::uintptr_t>(step.context));
  if (visited_.insert(key).second) steps_.push_back(step);
}

void Search::follow(const Escapes::Edge& edge, std::size_t from, Id type) {
  const CallContext* context = steps_[from].context;
  const Escapes::Instance& source = *escapes_.nodes_[edge.from].instance;
  const bool is_call = edge.call && edge.from == source.body;
  if (!context || (!is_call && &source == context->instance)) return visit({edge.from, from, edge.call, context}, type);
  if (is_call) {
    for (const CallContext::Callee& callee : context->callees_of(edge.call->point.term)) {
      if (callee.call == edge.call && callee.instance == &source)
        visit({edge.from, from, edge.call, callee.context}, type);
    }
    return;
  }
  // The exception was caught in another function, so the search continues in that function's contexts.
  const auto catchers = provenance_->contexts(*source.function);
  const bool is_exact = std::ranges::count(catchers, &source, &CallContext::instance) != 0;
  for (const CallContext* catcher : catchers) {
    if (!is_exact || catcher->instance == &source) {
      visit({catcher->instance->body + (edge.from - source.body), from, edge.call, catcher}, type);
    }
  }
  if (catchers.empty()) visit({edge.from, from, edge.call, nullptr}, type);
}

std::vector<Search::Hop> Search::way_to(const Hit& hit) const {
  std::vector<Hop> hops;
  for (const Step* step = &steps_[hit.step]; step->previous != no_step; step = &steps_[step->previous]) {
    if (!step->call) continue;
    hops.push_back(
        {escapes_.nodes_[steps_[step->previous].node].instance, step->call, escapes_.nodes_[step->node].instance});
  }
  std::ranges::reverse(hops);
  return hops;
}

}  // namespace twolane::analyzer
