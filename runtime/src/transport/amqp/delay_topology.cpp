#include "transport/amqp/delay_topology.hpp"

#include <algorithm>

#include "wire/names.hpp"

namespace twolane::detail::amqp {
namespace {

using std::chrono::milliseconds;

Headers when(const std::string& header, const std::string& value) { return {{"x-match", "all"}, {header, value}}; }

void bind_work_queue(Topology& topology, const DelayNames& names, const std::string& queue) {
  try {
    for (const std::string& exchange : {names.done(), names.out()}) {
      topology.bind_by_headers(exchange, queue, when(header::delay_queue, queue));
    }
  } catch (const ChannelError& error) {
    // Without the binding a retry goes to the queue of due messages, and an instance sends it on from there.
    if (error.code() != AMQP_ACCESS_REFUSED && error.code() != AMQP_NOT_FOUND) throw;
  }
}

}  // namespace

bool DelayTopology::has(const DelayRoute& route) const {
  return std::ranges::all_of(parts_of(route), [this](const Part& part) { return declared_.contains(part.name); });
}

void DelayTopology::declare(Topology& topology, const DelayRoute& route) {
  for (const Part& part : parts_of(route)) {
    if (declared_.contains(part.name)) continue;
    part.declare(topology);
    declared_.insert(part.name);
  }
}

std::vector<DelayTopology::Part> DelayTopology::parts_of(const DelayRoute& route) const {
  const DelayNames names(route.service);
  std::vector<Part> parts;
  parts.push_back({names.entry, [this, names, &route](Topology& topology) {
                     topology.declare_own_exchange(names.entry, "headers");
                     topology.declare_own_exchange(names.stray(), "fanout");
                     topology.declare_own_exchange(names.out(), "headers", {{"alternate-exchange", names.stray()}});
                     const std::string errors = error_queue_name(route.service);
                     declare_queue(topology, {errors});
                     topology.bind_by_headers(names.stray(), errors, {});
                     topology.declare_own_exchange(names.due(), "fanout");
                     topology.declare_own_exchange(names.done(), "headers", {{"alternate-exchange", names.due()}});
                     declare_queue(topology, due_queue(route.service));
                     topology.bind_by_headers(names.due(), names.due(), {});
                   }});

  parts.push_back({target_header(route.kind) + route.target,
                   [this, &route](Topology& topology) { declare_target(topology, route); }});

  std::string from = names.entry;
  std::optional<milliseconds> previous;
  for (const milliseconds level : levels_for(route.wait)) {
    const std::string to = names.level(level);
    parts.push_back({from + level_text(level), [=, this](Topology& topology) {
                       topology.declare_own_exchange(to, "headers");
                       declare_queue(topology, {.name = to, .time_to_live = level, .dead_letter_exchange = to});
                       topology.bind_by_headers(from, to, when(next_level_header(previous), level_text(level)));
                     }});
    from = to;
    previous = level;
  }
  parts.push_back({from + level_text(std::nullopt), [=](Topology& topology) {
                     topology.bind_exchange(from, names.done(),
                                            when(next_level_header(previous), level_text(std::nullopt)));
                   }});
  return parts;
}

void DelayTopology::declare_target(Topology& topology, const DelayRoute& route) const {
  const DelayNames names(route.service);
  if (route.kind == DelayRoute::Kind::retry) return bind_work_queue(topology, names, route.target);
  const std::string exchange = exchange_of(route.target);
  const Headers for_target = when(target_header(route.kind), route.target);
  topology.declare_exchange(exchange);
  // Its being there also tells the next process that the service sends messages later.
  declare_queue(topology, {.name = names.unheard(), .time_to_live = milliseconds(0)});
  if (route.kind == DelayRoute::Kind::event) {
    topology.bind_exchange(names.out(), exchange, for_target);
    topology.bind_by_headers(names.out(), names.unheard(), for_target);
  } else {
    const std::string queue = names.sending(route.target);
    declare_queue(topology, {.name = queue, .time_to_live = milliseconds(0), .dead_letter_exchange = exchange});
    topology.bind_by_headers(names.out(), queue, for_target);
  }
}

void DelayTopology::declare_queue(Topology& topology, const QueueSpec& queue) const {
  topology.declare_queue(queue);
  on_declared_(queue);
}

}  // namespace twolane::detail::amqp
