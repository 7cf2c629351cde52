#include "transport/amqp/delay_register.hpp"

#include <map>

#include "transport/amqp/fields.hpp"
#include "wire/ids.hpp"

namespace twolane::detail::amqp {
namespace {

/// The part of the name after the service's, which could hold a wildcard.
std::string register_key(const std::string& queue) { return queue.substr(queue.rfind('/') + 1); }

void declare_register(Topology& topology, const DelayNames& names) {
  topology.declare_own_exchange(names.asking(), "topic");
  topology.declare_own_exchange(names.declared(), "fanout");
}

}  // namespace

std::vector<std::string> delay_queues(const DelayNames& names) {
  std::vector<std::string> queues{names.unheard()};
  for (const std::chrono::milliseconds level : delay_levels()) {
    queues.push_back(names.level(level));
  }
  return queues;
}

void register_delay_queue(Topology& topology, const DelayNames& names, const std::string& queue) {
  declare_register(topology, names);
  topology.bind_exchange(names.asking(), names.declared(), {}, register_key(queue));
}

std::vector<std::string> registered_delay_queues(State state, const DelayNames& names) {
  Connection connection(std::move(state), [](const auto&) { throw LinkError("an alarm blocks publishing"); });
  Topology topology(connection);
  declare_register(topology, names);
  const Channel channel = connection.open_channel();
  const auto listen_to = [&](const std::string& exchange) {
    const std::string queue = exchange + '/' + random_id();
    const Headers arguments = queue_arguments({queue, QueueType::classic});
    FieldWriter writer;
    connection.call(channel, AMQP_QUEUE_DECLARE_METHOD,
                    amqp_queue_declare_t{0, bytes_of(queue), 0, 0, /*exclusive=*/1, 0, 0, writer.table(arguments)});
    topology.bind_queue(exchange, queue, "#");
    return queue;
  };
  // Operators watch the broker's count of unroutable messages, so probes that match no record need a queue too.
  listen_to(names.asking());
  const std::string answers = listen_to(names.declared());

  std::map<std::string, std::string> unanswered;
  for (const std::string& queue : delay_queues(names)) {
    connection.publish(channel, {.exchange = names.asking(), .routing_key = register_key(queue)});
    unanswered.emplace(register_key(queue), queue);
  }
  // An exclusive queue is on this connection's node, and sees a channel's publishes before its fetches.
  std::vector<std::string> found;
  while (const std::optional<Delivered> answer = connection.get(channel, answers)) {
    if (auto queue = unanswered.extract(answer->message->routing_key)) found.push_back(std::move(queue.mapped()));
  }
  connection.close();
  return found;
}

}  // namespace twolane::detail::amqp
