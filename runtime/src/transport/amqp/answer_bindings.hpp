#pragma once

// How an event reaches the answer queues of a service's instances.
//
// It goes from its own exchange to a headers exchange for its topic, which gives it to the queue that it names. One
// that names none of them, as from a service on another library, goes on to all that await the topic. The broker
// deletes these exchanges with the last of the queues.

#include <string>

#include "transport/amqp/topology.hpp"

namespace twolane::detail::amqp {

/// False when the login may not do it. Throws `ChannelError`.
bool bind_answers(Topology& topology, const QueueSpec& queue, const std::string& topic);

/// Awaits no reply. If something is gone, the broker closes `channel`. Returns the binding to the topic's own exchange,
/// which the caller must make.
TopicBinding refresh_answers(Connection& connection, Channel channel, const QueueSpec& queue, const std::string& topic);

}  // namespace twolane::detail::amqp
