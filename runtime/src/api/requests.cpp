#include "api/requests.hpp"

#include <algorithm>

#include "codec/content_encoding.hpp"
#include "codec/text.hpp"
#include "policy/exception_view.hpp"
#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

constexpr int answer_prefetch = 1024;
/// An ack costs the broker a write to disk, which would compete with the next request's.
constexpr std::chrono::milliseconds answer_ack_delay{100};

RequestFailed failure_from(const std::exception_ptr& error) { return {error, inspect(error).what()}; }

}  // namespace

RequestFailed failure_in_flight() { return failure_from(std::current_exception()); }

Requests::Requests(const BusParts& parts, Sender& sender, Drive drive)
    : parts_(parts), sender_(sender), drive_(drive), queue_(answer_queue_name(parts.options.service, random_id())) {}

std::string Requests::ask(Payload command, const RequestOptions& options, Awaited awaited) {
  if (!awaited.finish) throw ConfigurationError("a request's callback is empty");
  if (options.timeout.count() <= 0 || options.timeout > Retries::longest_wait) {
    throw ConfigurationError("a request's timeout must be positive, and 49 days at most");
  }
  // The command would be routed to the answer queue, and be taken for its own answer.
  if (std::ranges::find(awaited.topics, command.topic) != awaited.topics.end()) {
    throw ConfigurationError("a request awaits events, not its own command " + quote(command.topic));
  }
  Envelope message = sender_.prepare(
      std::move(command), {options.correlation_id, options.message_id, options.headers, options.message_context});
  listen(awaited.topics);
  if (!awaited.completes_future && !callbacks_.wait_for_room(Clock::now() + parts_.options.send_timeout)) {
    throw PublishError(PublishError::Cause::unconfirmed, "cannot send " + quote(message.routing_key) +
                                                             ": the callbacks of earlier requests are not returning");
  }

  const std::string id = random_id();
  std::string correlation_id = message.properties.correlation_id;
  message.headers[header::request_id] = id;
  message.headers[header::answer_queue] = queue_;
  {
    const std::lock_guard lock(mutex_);
    if (closed_) throw ConnectionError("the bus has stopped");
    if (drive_ == Drive::threads && !thread_.joinable()) thread_ = std::thread([this] { serve(); });
    if (drive_ == Drive::threads && !awaited.completes_future) callbacks_.start();
    const auto deadline = parts_.transport.now() + options.timeout;
    if (deadline < pending_.next_deadline().value_or(Clock::time_point::max())) changed_.notify_one();
    pending_.add({id, correlation_id, deadline, std::move(awaited)});
  }
  sender_.send_async(std::move(message), MessageKind::command,
                     [this, id](const std::exception_ptr& error) { on_sent(id, error); });
  return correlation_id;
}

bool Requests::step() {
  std::unique_lock lock(mutex_);
  std::vector<Ended> ended = std::exchange(ended_, {});
  for (auto& request : pending_.take_due(closed_ ? Clock::time_point::max() : parts_.transport.now())) {
    ended.push_back({std::move(request.awaited)});
  }
  if (parts_.transport.now() >= acks_due_) acknowledge();
  lock.unlock();

  for (Ended& each : ended) {
    if (each.awaited.completes_future || drive_ == Drive::by_hand) {
      finish(each);
    } else {
      callbacks_.post([this, each = std::move(each)]() mutable { finish(each); });
    }
  }
  return !ended.empty();
}

std::optional<Clock::time_point> Requests::next_deadline() const {
  const std::lock_guard lock(mutex_);
  return pending_.next_deadline();
}

void Requests::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
  step();
  callbacks_.close();
}

void Requests::listen(const std::vector<std::string_view>& topics) {
  Transport& transport = parts_.transport;
  const std::lock_guard lock(listen_mutex_);
  if (!source_) {
    source_ = transport.open({
        .queue = {.name = queue_, .temporary = true, .answers_for = parts_.options.service},
        .prefetch = answer_prefetch,
        .on_deliveries = [this](std::vector<Delivery>& deliveries) { receive(deliveries); },
    });
    transport.set_flow(*source_, true);
  }
  for (const std::string_view topic : topics) {
    if (topics_.contains(topic)) continue;
    check_topic(topic);
    transport.bind(*source_, std::string(topic));
    topics_.insert(topic);
  }
}

void Requests::receive(std::vector<Delivery>& deliveries) {
  const std::lock_guard lock(mutex_);
  const bool first_to_wait = unacknowledged_.empty();
  if (first_to_wait) acks_due_ = parts_.transport.now() + answer_ack_delay;
  for (Delivery& delivery : deliveries) {
    unacknowledged_.push_back(delivery.receipt);
    if (auto match = pending_.take_answered_by(*delivery.message)) {
      ended_.push_back({std::move(match->request.awaited), match->topic, std::move(*delivery.message)});
    }
  }
  if (unacknowledged_.size() >= answer_prefetch / 4 || !thread_.joinable()) acknowledge();
  if (!ended_.empty() || first_to_wait) changed_.notify_one();
}

void Requests::acknowledge() {
  // Nobody else awaits what is in this queue, so there is nothing to lose by acknowledging before the callback.
  for (const Receipt& receipt : std::exchange(unacknowledged_, {})) {
    parts_.transport.settle(receipt, Disposition::ack);
  }
  acks_due_ = Clock::time_point::max();
}

void Requests::on_sent(const std::string& id, const std::exception_ptr& error) {
  if (!error) return;
  // The broker may have an unconfirmed command, so its answer may still come.
  const auto* failure = dynamic_cast<const PublishError*>(inspect(error).standard);
  if (failure->cause() == PublishError::Cause::unconfirmed) return;
  const std::lock_guard lock(mutex_);
  if (auto request = pending_.take(id)) {
    ended_.push_back({.awaited = std::move(request->awaited), .failure = failure_from(error)});
    changed_.notify_one();
  }
}

void Requests::finish(Ended& ended) {
  const OwnThread own(&parts_.reporter);
  try {
    if (ended.topic != Awaited::no_topic) {
      auto content = decode_content(ended.answer, ended.awaited.has_codec[ended.topic]);
      if (content) ended.answer.body = std::move(*content);
    }
  } catch (const std::exception&) {
    ended.failure = failure_in_flight();
  }
  try {
    ended.awaited.finish(ended.topic, ended.answer.body, std::move(ended.failure));
  } catch (...) {
    const Thrown thrown = inspect(std::current_exception());
    parts_.reporter.notice(Level::error,
                           "a request's callback threw " + thrown.type_name() + ": " + quote(thrown.what()));
  }
}

void Requests::serve() {
  std::unique_lock lock(mutex_);
  while (!closed_) {
    if (ended_.empty()) {
      changed_.wait_until(lock,
                          std::min(acks_due_, pending_.next_deadline().value_or(Clock::now() + std::chrono::hours(1))));
    }
    lock.unlock();
    step();
    lock.lock();
  }
}

}  // namespace twolane::detail
