#include "wire/input.hpp"

#include <algorithm>

#include <twolane/message.hpp>

#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

struct MessageContext {
  std::string id;
};
TWOLANE_JSON(MessageContext, id)

std::string_view first_address(std::string_view address, const Headers& headers, std::string_view name) {
  const auto original = header_text(headers, name);
  return original && original->size() <= max_short_string ? *original : address;
}

}  // namespace

int count_in(const Headers& headers, std::string_view name) {
  constexpr std::int64_t highest = 1'000'000'000;
  return static_cast<int>(std::clamp<std::int64_t>(header_integer(headers, name).value_or(0), 0, highest));
}

bool is_own_copy(const Envelope& message) {
  // No topic's exchange has a slash in its name.
  return message.exchange.empty() ||
         (message.exchange.find("/delay") != std::string::npos && message.headers.contains(header::delay_queue));
}

std::string_view first_routing_key(const Envelope& message) {
  if (!is_own_copy(message)) return message.routing_key;
  return first_address(message.routing_key, message.headers, header::routing_key);
}

std::optional<std::string> context_id(std::string_view message_context) {
  try {
    std::string id = decode<MessageContext>(message_context).id;
    if (id.empty() || id.size() > max_short_string) return std::nullopt;
    return id;
  } catch (const CodecError&) {
    return std::nullopt;
  }
}

std::optional<std::string> correlation_of(const Envelope& message) {
  if (!message.properties.correlation_id.empty()) return message.properties.correlation_id;
  if (const auto context = header_text(message.headers, header::message_context)) {
    if (auto id = context_id(*context)) return id;
  }
  if (!message.properties.message_id.empty()) return message.properties.message_id;
  return std::nullopt;
}

Input admit(Envelope message, bool redelivered) {
  Input input{.message = std::move(message), .maybe_duplicate = redelivered};
  Properties& properties = input.message.properties;
  Headers& headers = input.message.headers;
  const bool has_no_id = properties.message_id.empty();
  if (has_no_id) properties.message_id = random_id();
  if (properties.correlation_id.empty()) properties.correlation_id = *correlation_of(input.message);

  if (is_own_copy(input.message)) {
    input.history = {.attempts = count_in(headers, header::attempts),
                     .transient_retries = count_in(headers, header::transient_retries),
                     .semi_transient_retries = count_in(headers, header::semi_transient_retries),
                     .starts = count_in(headers, header::starts),
                     .same_failure = header_integer(headers, header::same_failure).value_or(0),
                     .failing_since = header_integer(headers, header::failing_since).value_or(0),
                     .given_id = headers.contains(header::given_id)};
    input.maybe_duplicate |= headers.contains(header::routing_key) || headers.contains(header::replays);
    input.message.routing_key = std::string(first_routing_key(input.message));
    input.message.exchange = first_address({}, headers, header::exchange);
  }
  input.history.given_id |= has_no_id;
  return input;
}

}  // namespace twolane::detail
