#include "api/delay_relay.hpp"

#include "wire/copies.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

constexpr int relay_prefetch = 64;

}  // namespace

void DelayRelay::start() {
  const std::lock_guard starting(start_mutex_);
  if (const std::lock_guard lock(mutex_); source_ || stopped_) return;
  const SourceId source = parts_.transport.open({.queue = due_queue(parts_.options.service),
                                                 .prefetch = relay_prefetch,
                                                 .on_deliveries = [this](std::vector<Delivery>& deliveries) {
                                                   for (Delivery& delivery : deliveries) {
                                                     relay(std::move(delivery));
                                                   }
                                                 }});
  parts_.transport.keep_delay_queues();
  {
    const std::lock_guard lock(mutex_);
    source_ = source;
    parts_.transport.set_flow(source, !stopped_);
  }
  // The broker takes a queue with no consumer for that of a service that is not running.
  parts_.transport.sync();
}

void DelayRelay::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  if (source_) parts_.transport.set_flow(*source_, false);
}

void DelayRelay::relay(Delivery&& delivery) {
  in_flight_.begin();
  const auto shared = std::make_shared<Delivery>(std::move(delivery));
  std::optional<Publication> publication = onward(*shared->message);
  if (!publication) return park(shared, "it names no topic, and no queue of this service");
  const bool is_event = shared->message->headers.contains(header::delay_event);
  publication->done = [this, shared, is_event](const PublishResult& result) {
    using Status = PublishResult::Status;
    if (result.status == Status::unroutable && is_event) {
      finish(shared->receipt, {});
    } else if (result.status == Status::unroutable || result.status == Status::refused) {
      park(shared, result.reason);
    } else {
      finish(shared->receipt, result);
    }
  };
  parts_.transport.publish(std::move(*publication));
}

std::optional<Publication> DelayRelay::onward(const Envelope& message) const {
  const std::size_t room = parts_.transport.header_room();
  if (const auto name = header_text(message.headers, header::delay_queue)) {
    // A retry whose work queue was not bound. The name is only a header, so it must be one of the service's.
    const WorkQueue* own = parts_.subscriptions.queue_named(*name);
    if (own == nullptr && (!name->starts_with(parts_.options.service + '/') || name->size() > max_short_string)) {
      return std::nullopt;
    }
    return Publication{
        .message = relayed_copy(message, {}, std::string(*name), room),
        .queue = own != nullptr ? own->spec
                                : std::make_shared<QueueSpec>(QueueSpec{.name = std::string(*name), .declare = false})};
  }
  const std::string topic(first_routing_key(message));
  try {
    check_topic(topic);
  } catch (const ConfigurationError&) {
    return std::nullopt;
  }
  return Publication{.message = relayed_copy(message, exchange_of(topic), topic, room)};
}

void DelayRelay::park(const std::shared_ptr<Delivery>& delivery, const std::string& reason) {
  const std::string& service = parts_.options.service;
  const std::string queue(
      header_text(delivery->message->headers, header::delay_queue).value_or(DelayNames(service).due()));
  const Input input = admit(*delivery->message, false);
  const Envelope& message = input.message;
  Report report{.service = service,
                .topic = message.routing_key,
                .message_id = message.properties.message_id,
                .correlation_id = message.properties.correlation_id,
                .attempt = input.history.attempts,
                .outcome = Outcome::parked,
                .lane = Lane::infrastructure,
                .category = Category::persistent,
                .exception_type = "twolane::PublishError",
                .exception_message = "cannot publish to " + message.routing_key + " after its delay: " + reason};
  Envelope copy = parked_copy(message, queue, report, parts_.transport.header_room());
  parts_.transport.publish({.message = std::move(copy),
                            .queue = std::make_shared<QueueSpec>(QueueSpec{error_queue_name(service)}),
                            .insist = true,
                            .done = [this, receipt = delivery->receipt, report](const PublishResult& result) {
                              if (result.status == PublishResult::Status::confirmed) {
                                parts_.reporter.report(Report(report));
                              }
                              finish(receipt, result);
                            }});
}

void DelayRelay::finish(const Receipt& receipt, const PublishResult& result) {
  const bool confirmed = result.status == PublishResult::Status::confirmed;
  parts_.transport.settle(receipt, confirmed ? Disposition::ack : Disposition::requeue);
  in_flight_.end();
}

}  // namespace twolane::detail
