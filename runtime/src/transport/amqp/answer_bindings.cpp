#include "transport/amqp/answer_bindings.hpp"

#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::detail::amqp {
namespace {

std::string exchange_to_all(const QueueSpec& queue) { return queue.answers_for + "/answers"; }

std::string exchange_to_one(const QueueSpec& queue, const std::string& topic) {
  const std::string prefix = exchange_to_all(queue) + '/';
  return prefix + (prefix.size() + topic.size() <= max_short_string ? topic : as_guid(topic));
}

}  // namespace

bool bind_answers(Topology& topology, const QueueSpec& queue, const std::string& topic) {
  const std::string to_all = exchange_to_all(queue);
  const std::string to_one = exchange_to_one(queue, topic);
  topology.declare_exchange(exchange_of(topic));
  // When another instance stops, the broker may auto-delete an exchange between our declaring it and binding to it.
  for (int tries_left = 3;; --tries_left) {
    try {
      topology.declare_auto_deleted_exchange(to_all, "topic");
      topology.bind_queue(to_all, queue.name, topic);
      if (!topology.exchange_exists(to_all)) {
        // The binding may be one that routes nothing, as in `Topology::doubt`.
        topology.declare_auto_deleted_exchange(to_all, "topic");
        topology.unbind_queue(to_all, queue.name, topic);
        continue;
      }
      topology.declare_auto_deleted_exchange(to_one, "headers", {{"alternate-exchange", to_all}});
      topology.bind_by_headers(to_one, queue.name, {{"x-match", "all"}, {header::answer_queue, queue.name}});
      topology.bind_exchange(exchange_of(topic), to_one, {}, topic);
      if (!topology.exchange_exists(exchange_of(topic))) topology.doubt({to_one, topic, true});
      return true;
    } catch (const ChannelError& error) {
      if (error.code() == AMQP_ACCESS_REFUSED) return false;
      if (error.code() != AMQP_NOT_FOUND || tries_left <= 0) throw;
    }
  }
}

TopicBinding refresh_answers(Connection& connection, Channel channel, const QueueSpec& queue,
                             const std::string& topic) {
  // Without its binding to the exchange in between, the queue still gets its answers, with all the others.
  bind_without_reply(connection, channel, exchange_to_all(queue), queue.name, topic);
  return {exchange_to_one(queue, topic), topic, true};
}

}  // namespace twolane::detail::amqp
