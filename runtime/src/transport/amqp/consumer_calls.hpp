#pragma once

// Requests that start, cancel and count the consumers of a queue. Each throws `ChannelError`.

#include <cstdint>
#include <string>

#include "transport/amqp/connection.hpp"

namespace twolane::detail::amqp {

/// A quorum queue requeues the deliveries of a closed channel consumer by consumer, on RabbitMQ 3.10 in the order of
/// their tags. So these tags sort by their number, and before the stand-in's.
std::string consumer_tag(std::uint64_t number);

void start_consumer(Connection& connection, Channel channel, const std::string& queue, const std::string& tag,
                    int prefetch, const Headers& arguments);
void cancel_consumer(Connection& connection, Channel channel, const std::string& tag);

/// Starts a consumer of higher priority. Until its channel closes it takes every message, also from other instances,
/// so nothing is in flight to a consumer that is cancelled meanwhile.
void start_stand_in(Connection& connection, Channel channel, const std::string& queue, Headers arguments);

/// Waits until a quorum queue has all that the channel has sent it. Only a request for messages does that, so this
/// starts and cancels a consumer of lower priority. It takes at most one message, and none that another has room for.
void await_queue(Connection& connection, Channel channel, const std::string& queue, const std::string& tag,
                 Headers arguments);

/// The answer is in `Connection::message_count` and `consumer_count`. Both are zero if the queue is too busy to answer.
void ask_for_counts(Connection& connection, Channel channel, const std::string& queue);

}  // namespace twolane::detail::amqp
