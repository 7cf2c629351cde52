#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <typeinfo>
#include <utility>
#include <vector>

#include "decide/plan.hpp"
#include "pipeline/bus_parts.hpp"
#include "wire/input.hpp"
#include "wire/place.hpp"

namespace twolane::detail {

/// A message that an attempt wants published.
struct Outgoing {
  MessageKind kind;
  Envelope message;
};

/// One delivery, from when a worker takes it until it is acknowledged. The handler's `Context` is a view of it.
struct Attempt {
  /// `subscriber` is null if no subscription matches. `queue` is its work queue, and must outlive the attempt.
  Attempt(const BusParts& parts, const Subscriber* subscriber, const QueueSpec& queue, Delivery&& delivery);

  const BusParts& parts;
  const Subscriber* subscriber;
  const QueueSpec& queue;
  const Receipt receipt;
  Input input;
  /// The delivery may be requeued with a nack, instead of by publishing a copy.
  bool may_return_in_place = true;
  /// In an ordered queue: its place, and the queue in which its copy waits.
  std::optional<Place> place;
  std::shared_ptr<const QueueSpec> held_queue;
  /// How long its follow-ups may wait for their confirms.
  std::optional<Clock::duration> patience;

  /// The decoded body, and the values of `Context::set`. They live only while the attempt runs.
  Erased message;
  std::vector<std::pair<const std::type_info*, Erased>> values;
  const std::stop_source* stop = nullptr;
  std::atomic<bool> took_stop_token = false;

  /// A list, so that the views of `Context::follow_ups` outlast further sends.
  std::list<Outgoing> follow_ups;
  Headers outgoing_headers;
  Result result;
  /// Middleware that stores outcomes sets this. `result` and `follow_ups` are then final, even if something throws.
  bool is_final = false;
  /// Middleware sets this when it knows that what the handler depends on is down.
  bool met_outage = false;
  Clock::duration handler_time = {};
  /// When the user's code returned.
  Clock::time_point ended = {};

  /// 1 for a message's first attempt.
  int number() const { return input.history.attempts + 1; }
  /// The subscription's topic, or the message's own when no subscription takes it.
  std::string_view topic() const;
  /// The same, or the one of `AlsoAccepts` that it came on. Its sender listens for the fault under that name.
  std::string_view senders_topic() const;
  Rules rules() const;

  /// Any thread may call it: a handler may publish from several of its own.
  void add_follow_up(Payload payload, const SendOptions& options);
  /// Discards all but the first `count` follow-ups.
  void keep_follow_ups(std::size_t count);
  /// Adds `outgoing_headers` to the follow-ups. If one can never be published, `result` becomes unprocessable.
  void complete_follow_ups();

  /// Destroys the user's objects, which must not reach the transport's threads.
  void release_user_objects();
  /// Makes it the next attempt at the same delivery.
  void restart(const History& history);

 private:
  std::mutex mutex_;
  /// How many follow-ups there are on each topic. It is kept only once they are too many to count each time.
  std::map<std::string, std::size_t, std::less<>> ordinals_;

  std::size_t next_ordinal(std::string_view topic);
};

}  // namespace twolane::detail
