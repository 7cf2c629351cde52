#pragma once

// How each version of RabbitMQ reports redeliveries and consumer timeouts.

#include <optional>

#include "transport/transport.hpp"

namespace twolane::detail {

/// The value of `Delivery::returns`.
std::optional<int> returns_of(const QueueSpec& queue, const Headers& headers, bool redelivered);

/// Whether the broker cancelled a consumer for its consumer timeout, as 4.3 does, and not for the loss of its queue.
/// `oldest` is the age of the oldest unacknowledged delivery.
bool is_consumer_timeout(bool queue_exists, std::optional<Clock::duration> oldest);

}  // namespace twolane::detail
