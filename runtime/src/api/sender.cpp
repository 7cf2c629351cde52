#include "api/sender.hpp"

#include "codec/text.hpp"
#include "wire/outgoing.hpp"

namespace twolane::detail {
namespace {

using Status = PublishResult::Status;

constexpr std::size_t most_in_flight = 10'000;

std::exception_ptr error_of(const PublishResult& result, MessageKind kind, const std::string& topic) {
  const bool is_command = kind == MessageKind::command;
  if (result.status == Status::confirmed || (result.status == Status::unroutable && !is_command)) return nullptr;
  auto cause = PublishError::Cause::unconfirmed;
  if (result.status == Status::unroutable) cause = PublishError::Cause::unroutable;
  if (result.status == Status::refused) cause = PublishError::Cause::refused;
  return std::make_exception_ptr(
      PublishError(cause, (is_command ? "cannot send " : "cannot publish ") + quote(topic) + ": " + result.reason));
}

}  // namespace

Envelope Sender::prepare(Payload payload, const SendOptions& options) const {
  const MessageKind kind = payload.kind;
  Envelope message = first_message(std::move(payload), options);
  if (parts_.options.tracer) parts_.options.tracer->inject(message.headers);
  parts_.transport.connect({});
  if (const auto fault = limit_fault(message, parts_.transport.header_room())) {
    std::rethrow_exception(error_of({Status::refused, *fault}, kind, message.routing_key));
  }
  if (message.delay.count() > 0) relay_.start();
  return message;
}

Publication Sender::publication(Envelope message, MessageKind kind, Clock::time_point deadline) const {
  Publication publication = publication_of(std::move(message), kind == MessageKind::command, parts_.options.service);
  publication.deadline = deadline;
  return publication;
}

void Sender::send(Envelope message, MessageKind kind) {
  const std::string topic = message.routing_key;
  in_flight_.begin();
  const PublishResult result = parts_.transport.publish_and_wait(
      publication(std::move(message), kind, Clock::now() + parts_.options.send_timeout));
  in_flight_.end();
  if (const std::exception_ptr error = error_of(result, kind, topic)) std::rethrow_exception(error);
}

void Sender::send_async(Envelope message, MessageKind kind, SendCallback done) {
  const auto deadline = Clock::now() + parts_.options.send_timeout;
  if (!parts_.reporter.wait_for_callbacks(deadline)) {
    done(error_of({Status::unconfirmed, "the callbacks of earlier messages are not returning"}, kind,
                  message.routing_key));
    return;
  }
  if (!in_flight_.wait_until_below(most_in_flight, deadline)) {
    done(error_of({Status::unconfirmed, "the broker is not confirming earlier messages"}, kind, message.routing_key));
    return;
  }
  in_flight_.begin();
  auto on_result = [this, kind, topic = message.routing_key, done = std::move(done)](const PublishResult& result) {
    done(error_of(result, kind, topic));
    in_flight_.end();
  };
  Publication sent = publication(std::move(message), kind, deadline);
  sent.done = std::move(on_result);
  parts_.transport.publish(std::move(sent));
}

}  // namespace twolane::detail
