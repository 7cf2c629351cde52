#include "transport/amqp/delay_topology.hpp"

#include "transport/amqp/delay_register.hpp"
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
  const auto service = declared_.find(route.service);
  if (service == declared_.end()) return false;
  const auto& [targets, steps] = service->second;
  if (const auto kind = targets.find(route.kind); kind == targets.end() || !kind->second.contains(route.target)) {
    return false;
  }
  Level from;
  for (const milliseconds level : levels_for(route.wait)) {
    if (!steps.contains({std::exchange(from, level), level})) return false;
  }
  return steps.contains({from, std::nullopt});
}

void DelayTopology::declare(Topology& topology, const DelayRoute& route) {
  if (!declared_.contains(route.service)) declare_entry(topology, route.service);
  Declared& declared = declared_[route.service];
  if (std::set<std::string>& targets = declared.targets[route.kind]; !targets.contains(route.target)) {
    declare_target(topology, route);
    targets.insert(route.target);
  }
  Level from;
  const auto step_to = [&](Level to) {
    if (!declared.steps.contains({from, to})) declare_step(topology, route.service, from, to);
    declared.steps.insert({std::exchange(from, to), to});
  };
  for (const milliseconds level : levels_for(route.wait)) {
    step_to(level);
  }
  step_to(std::nullopt);
}

void DelayTopology::declare_entry(Topology& topology, const std::string& service) const {
  const DelayNames names(service);
  topology.declare_own_exchange(names.entry, "headers");
  topology.declare_own_exchange(names.stray(), "fanout");
  topology.declare_own_exchange(names.out(), "headers", {{"alternate-exchange", names.stray()}});
  const std::string errors = error_queue_name(service);
  declare_queue(topology, {errors});
  topology.bind_by_headers(names.stray(), errors, {});
  topology.declare_own_exchange(names.due(), "fanout");
  topology.declare_own_exchange(names.done(), "headers", {{"alternate-exchange", names.due()}});
  declare_queue(topology, due_queue(service));
  topology.bind_by_headers(names.due(), names.due(), {});
}

void DelayTopology::declare_step(Topology& topology, const std::string& service, Level from, Level to) const {
  const DelayNames names(service);
  const std::string source = from ? names.level(*from) : names.entry;
  const Headers chosen = when(next_level_header(from), level_text(to));
  if (!to) return topology.bind_exchange(source, names.done(), chosen);
  const std::string level = names.level(*to);
  topology.declare_own_exchange(level, "headers");
  declare_queue(topology, {.name = level, .time_to_live = to, .dead_letter_exchange = level});
  register_delay_queue(topology, names, level);
  topology.bind_by_headers(source, level, chosen);
}

void DelayTopology::declare_target(Topology& topology, const DelayRoute& route) const {
  const DelayNames names(route.service);
  if (route.kind == DelayRoute::Kind::retry) return bind_work_queue(topology, names, route.target);
  const std::string exchange = exchange_of(route.target);
  const Headers for_target = when(target_header(route.kind), route.target);
  topology.declare_exchange(exchange);
  declare_queue(topology, {.name = names.unheard(), .time_to_live = milliseconds(0)});
  register_delay_queue(topology, names, names.unheard());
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
