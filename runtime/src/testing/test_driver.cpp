#include "testing/test_driver.hpp"

#include <algorithm>

#include "codec/text.hpp"
#include "transport/memory/memory_transport.hpp"
#include "wire/copies.hpp"
#include "wire/frame_size.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

testing::WireMessage wire_message(const Envelope& message, std::string_view topic) {
  return {std::string(topic), message.body, message.properties.message_id, message.properties.correlation_id,
          message.headers};
}

}  // namespace

TestDriver::TestDriver() {
  broker_->tap([this](const Envelope& message) { return on_published(message); });
}

std::unique_ptr<BusCore> TestDriver::make_core(BusOptions options, const std::shared_ptr<TestDriver>& driver) {
  if (options.service.empty()) options.service = "test";
  // The automatic prefetch depends on real time, and a test must run the same way each time.
  if (options.prefetch == automatic_prefetch) options.prefetch = 256;
  options.observer = options.observer ? all_of({driver, options.observer}) : driver;
  auto core = std::make_unique<BusCore>(
      std::move(options), [self = driver.get()](const Notify&) { return make_memory_transport(self->broker_); },
      Drive::by_hand);
  driver->core_ = core.get();
  return core;
}

testing::Result TestDriver::deliver(const Envelope& message) {
  start();
  const auto queue = queue_of(message.routing_key);
  delivering_ = true;
  broker_->publish({.message = message, .queue = queue});
  delivering_ = false;
  delivered_.push_back(message);
  return run_delivery(message);
}

testing::Result TestDriver::deliver_again(const std::string& topic, const std::string& message_id) {
  const auto found = std::find_if(delivered_.rbegin(), delivered_.rend(), [&](const Envelope& message) {
    return message.routing_key == topic && message.properties.message_id == message_id;
  });
  if (found == delivered_.rend()) throw ConfigurationError("deliver_again: the test has delivered no such message");
  const Envelope& message = *found;
  start();
  const auto queue = queue_of(topic);
  broker_->publish({
      .message = waiting_copy(message, {}, queue->name, queue->name, header_room(default_frame_size)),
      .queue = queue,
  });
  return run_delivery(message);
}

testing::Result TestDriver::deliver_last_again() {
  if (delivered_.empty()) throw ConfigurationError("deliver_again: the test has delivered no message yet");
  return deliver_again(delivered_.back().routing_key, delivered_.back().properties.message_id);
}

std::vector<testing::Result> TestDriver::advance(Clock::duration duration) {
  if (duration.count() < 0 || duration > Clock::time_point::max() - broker_->now()) {
    throw ConfigurationError("advance: the duration is negative, or more than the clock can hold");
  }
  start();
  const std::size_t first = results_.size();
  run_until(broker_->now() + duration);
  return results_from(first);
}

std::vector<testing::Result> TestDriver::run_retries() {
  start();
  const std::size_t first = results_.size();
  run_until_idle();
  while (const auto due = next_retry()) {
    run_until(*due);
  }
  return results_from(first);
}

std::optional<Clock::time_point> TestDriver::next_retry() const {
  const auto in_broker = broker_->next_due(true);
  const auto in_bus = core_->session()->pipeline()->scheduler().next_retry();
  // One that is overdue waits for a bus that a handler has stopped.
  if (!in_bus || *in_bus <= broker_->now()) return in_broker;
  return in_broker ? std::min(in_broker, in_bus) : in_bus;
}

std::vector<testing::WireMessage> TestDriver::parked() const {
  std::vector<testing::WireMessage> messages;
  for (const Envelope& copy : broker_->peek(error_queue_name(core_->options().service))) {
    messages.push_back(wire_message(copy, header_text(copy.headers, header::routing_key).value_or("")));
  }
  return messages;
}

const std::vector<Notice>& TestDriver::notices() {
  // Subscribing gives notices too, before anything has run.
  if (!OwnThread::of(&core_->reporter())) core_->reporter().flush();
  return notices_;
}

bool TestDriver::on_published(const Envelope& message) {
  if (delivering_) return true;
  const bool taken = !unroutable_.contains(message.routing_key);
  published_.push_back(wire_message(message, message.routing_key));
  return taken;
}

void TestDriver::start() {
  if (OwnThread::of(&core_->reporter())) {
    throw ConfigurationError("a TestBus cannot be driven from its own handler or callback");
  }
  for (const Subscriber& subscriber : core_->subscriptions().subscribers()) {
    // In production somebody else has declared it.
    if (!subscriber.queue->declare) broker_->close(broker_->open({.queue = {subscriber.queue->name}}));
  }
  core_->start();
}

std::shared_ptr<const QueueSpec> TestDriver::queue_of(const std::string& topic) const {
  for (const Subscriber& subscriber : core_->subscriptions().subscribers()) {
    if (subscriber.names(topic)) return subscriber.queue;
  }
  throw ConfigurationError("cannot deliver " + quote(topic) + ": this bus is not subscribed to it");
}

testing::Result TestDriver::run_delivery(const Envelope& message) {
  const std::size_t first = results_.size();
  run_until_idle();
  const Properties& ids = message.properties;
  for (std::size_t index = results_.size(); index-- > first;) {
    const testing::Result& result = results_[index];
    if (result.message_id == ids.message_id && queue_of(result.topic) == queue_of(message.routing_key)) return result;
  }
  return {{.service = core_->options().service,
           .topic = message.routing_key,
           .message_id = ids.message_id,
           .correlation_id = ids.correlation_id,
           .attempt = 0,
           .outcome = Outcome::requeued,
           .note = "it waits in its queue: an earlier message of its key waits, the circuit breaker is open, or the "
                   "bus is stopping"}};
}

void TestDriver::run_until(Clock::time_point end) {
  for (run_until_idle(); broker_->now() < end; run_until_idle()) {
    const auto session = core_->session();
    const Clock::time_point now = broker_->now();
    Clock::time_point next = end;
    for (const auto due : {broker_->next_due(), next_retry(), session->pipeline()->scheduler().next_probe(),
                           session->requests().next_deadline()}) {
      // A probe stays overdue once a handler has stopped the bus.
      if (due && *due > now) next = std::min(next, *due);
    }
    broker_->advance(next - now);
  }
}

void TestDriver::run_until_idle() {
  // Handlers that trigger each other for ever must fail the test, not hang it. A long backlog must not fail it.
  const std::size_t most_steps = 10'000 + 10 * (delivered_.size() + published_.size());
  for (std::size_t steps = 0; step(); ++steps) {
    if (steps < most_steps) continue;
    throw InvariantError("the bus is still busy after " + std::to_string(steps) +
                         " steps with no wait: do its handlers send each other messages without end?");
  }
}

bool TestDriver::step() {
  const auto session = core_->session();
  bool worked = session->parts().companions.step();
  worked |= broker_->pump();

  const std::size_t first_result = results_.size();
  const auto first_message = std::ssize(published_);
  worked |= session->pipeline()->step();
  std::vector<testing::WireMessage> outgoing(published_.begin() + first_message, published_.end());
  worked |= core_->reporter().flush();
  // One job is several attempts when retries do not wait, and only the last of them publishes.
  if (results_.size() > first_result) results_.back().outgoing = std::move(outgoing);

  return session->requests().step() || worked;
}

std::vector<testing::Result> TestDriver::results_from(std::size_t first) const {
  return {results_.begin() + static_cast<std::ptrdiff_t>(first), results_.end()};
}

}  // namespace twolane::detail
