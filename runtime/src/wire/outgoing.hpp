#pragma once

// New messages: those that a program sends, and those that follow from an input.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <twolane/message.hpp>

#include "wire/envelope.hpp"

namespace twolane::detail {

Envelope first_message(Payload payload, const SendOptions& options);

/// `ordinal` counts the input's earlier follow-ups on the same topic.
Envelope follow_up_message(Payload payload, const SendOptions& options, const Envelope& input, std::string_view queue,
                           std::size_t ordinal);

/// Why a new message can never be published, if it cannot.
std::optional<std::string> limit_fault(const Envelope& message, std::size_t header_room);

/// Returns the error text if a body is over the limit.
std::optional<std::string> body_size_fault(std::string_view body);

}  // namespace twolane::detail
