#pragma once

// Copies of an admitted input, each addressed straight to one queue. The body is kept byte for byte.

#include <cstddef>
#include <string>
#include <string_view>

#include <twolane/observer.hpp>

#include "wire/input.hpp"

namespace twolane::detail {

/// True for a header that the delay queues read, or that the broker adds there.
bool is_of_a_delay(std::string_view name);

/// A message whose delay is over, on its way to a topic's exchange, or with no exchange to a queue.
Envelope relayed_copy(Envelope due, std::string exchange, std::string routing_key, std::size_t room);

/// A copy that will come back to `work_queue`, by way of `destination`, with this history.
Envelope waiting_copy(const Envelope& input, const History& history, std::string_view work_queue,
                      std::string destination, std::size_t room);

/// The copy for the error queue, which also says what failed.
Envelope parked_copy(const Envelope& input, std::string_view work_queue, const Report& report, std::size_t room);

/// A copy for `queue` that keeps all of the message's history headers.
Envelope unchanged_copy(Envelope message, std::string queue, std::size_t room);

/// A parked message on its way back to `work_queue`, with a fresh retry budget.
Envelope replayed_copy(Envelope parked, std::string work_queue, std::size_t room);

}  // namespace twolane::detail
