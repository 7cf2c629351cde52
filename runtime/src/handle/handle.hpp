#pragma once

// Runs the user's code for an attempt, on a worker: the decoder, the middleware, the handler and the mapper.

#include "handle/attempt.hpp"
#include "handle/watchdog.hpp"

namespace twolane::detail {

/// Sets the attempt's `result` and `follow_ups`. `context` is the attempt's own.
void handle(Attempt& attempt, Context& context, Watchdog::Slot& slot);

/// The hash of a message's `ordered_by` key. Nothing when it has none, or does not decode: its attempt then says why.
std::optional<std::size_t> key_of(const Subscriber& subscriber, const Envelope& message);

/// Sets the attempt's `result` for an exception that ends it, and discards its follow-ups. For a `DomainError` it runs
/// the subscription's mapper, whose rejection becomes the one follow-up.
void fail(Attempt& attempt, const Thrown& thrown);

}  // namespace twolane::detail
