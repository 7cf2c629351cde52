#include "wire/outgoing.hpp"

#include <twolane/fail_policy.hpp>

#include "wire/frame_size.hpp"
#include "wire/ids.hpp"
#include "wire/input.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

Envelope addressed(Payload payload, const SendOptions& options) {
  check_topic(payload.topic);
  Envelope message{.exchange = exchange_of(payload.topic),
                   .routing_key = std::string(payload.topic),
                   .properties = {.content_type = std::string(payload.content_type),
                                  .message_id = options.message_id,
                                  .correlation_id = options.correlation_id},
                   .headers = options.headers,
                   .body = std::move(payload.body),
                   .delay = options.delay};
  // A handler may hand its input's headers on. Ours among them describe that message, not this one.
  std::erase_if(message.headers, [](const auto& entry) { return entry.first.starts_with(header::own_prefix); });
  if (!options.message_context.empty()) message.headers[header::message_context] = options.message_context;
  return message;
}

/// A DShop consumer fails on a message with no context.
void ensure_context(Envelope& message) {
  HeaderValue& context = message.headers[header::message_context];
  if (context.text()) return;
  std::string text;
  text.reserve(48);
  text.append(R"({"id":")").append(as_guid(message.properties.correlation_id)).append(R"("})");
  context = std::move(text);
}

}  // namespace

Envelope first_message(Payload payload, const SendOptions& options) {
  Envelope message = addressed(std::move(payload), options);
  if (message.properties.message_id.empty()) message.properties.message_id = random_id();
  message.properties.correlation_id = *correlation_of(message);
  ensure_context(message);
  return message;
}

Envelope follow_up_message(Payload payload, const SendOptions& options, const Envelope& input, std::string_view queue,
                           std::size_t ordinal) {
  const bool is_event = payload.kind != MessageKind::command;
  Envelope message = addressed(std::move(payload), options);
  Properties& properties = message.properties;
  if (properties.message_id.empty()) {
    properties.message_id = follow_up_id(input.properties.message_id, queue, message.routing_key, ordinal);
  }
  if (properties.correlation_id.empty()) properties.correlation_id = input.properties.correlation_id;
  for (const std::string_view name : {header::message_context, header::traceparent, header::tracestate, header::baggage,
                                      header::request_id, header::answer_queue}) {
    if (const auto inherited = input.headers.find(name); inherited != input.headers.end()) {
      message.headers.insert(*inherited);
    }
  }
  if (const auto request = header_text(input.headers, header::request_id); request && is_event) {
    message.headers[header::answers] = *request;
  }
  message.headers[header::causation_id] = input.properties.message_id;
  ensure_context(message);
  return message;
}

std::optional<std::string> body_size_fault(std::string_view body) {
  if (body.size() <= max_body_size) return std::nullopt;
  return "the body is too large: " + std::to_string(body.size()) + " bytes, over the limit of " +
         std::to_string(max_body_size);
}

std::optional<std::string> limit_fault(const Envelope& message, std::size_t header_room) {
  if (auto fault = body_size_fault(message.body)) return fault;
  if (message.delay.count() < 0) return "the delay is negative: " + std::to_string(message.delay.count()) + " ms";
  if (message.delay > Retries::longest_wait) return "the delay is longer than 49 days";
  if (message.properties.message_id.size() > max_short_string) return "the message id is longer than 255 bytes";
  if (message.properties.correlation_id.size() > max_short_string) return "the correlation id is longer than 255 bytes";
  if (message.properties.content_type.size() > max_short_string) return "the content type is longer than 255 bytes";
  return header_fault(message, header_room);
}

}  // namespace twolane::detail
