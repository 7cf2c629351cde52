#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "wire/envelope.hpp"
#include "wire/history.hpp"

namespace twolane::detail {

/// A received message as its handler sees it: with both ids, and the exchange and routing key it was first sent with.
struct Input {
  Envelope message;
  History history = {};
  bool maybe_duplicate = false;
};

/// Reads our headers, which anyone may have written: an ill-typed or absurd value counts as absent.
Input admit(Envelope message, bool redelivered);

/// True when it came as our copies do: straight to the queue, or back from a wait for a retry. Any other message is new
/// to its queue, whatever headers its sender copied onto it.
bool is_own_copy(const Envelope& message);

/// The routing key that a received message was first sent with.
std::string_view first_routing_key(const Envelope& message);

/// A count in one of our headers, which anyone may have written.
int count_in(const Headers& headers, std::string_view name);

/// The message's correlation id by the rules of the wire; nothing when it has no id of any kind.
std::optional<std::string> correlation_of(const Envelope& message);

/// The `id` in a `message_context`, if it has one that can serve as a correlation id.
std::optional<std::string> context_id(std::string_view message_context);

}  // namespace twolane::detail
