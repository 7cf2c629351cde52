#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "transport/transport.hpp"

namespace twolane::detail {

/// Queues, bindings, delays, prefetch and redelivery as RabbitMQ has them, within one process.
class MemoryBroker {
 public:
  enum class Time {
    real,
    /// No thread: nothing is delivered but by `pump`, and the clock moves only by `advance`.
    manual,
  };

  explicit MemoryBroker(Time time);
  ~MemoryBroker();

  /// The broker behind `memory://name`. It lives, with its messages, as long as some bus has that URL.
  static std::shared_ptr<MemoryBroker> named(const std::string& name);

  SourceId open(Source source);
  void bind(SourceId source, const std::string& topic);
  void set_flow(SourceId source, bool push);
  void set_prefetch(SourceId source, int prefetch);
  void return_all(SourceId source);
  void count_other_consumers(SourceId source);
  std::optional<Delivery> fetch(SourceId source);
  void settle(const Receipt& receipt, Disposition disposition);
  bool holds(const Receipt& receipt) const;
  /// Its unacknowledged messages are requeued. None of its callbacks runs afterwards.
  void close(SourceId source);
  /// Waits until the deliveries that have left their queues have reached their sources.
  void await_callbacks() { const std::lock_guard lock(callback_mutex_); }
  /// False when no queue takes the message.
  bool publish(const Publication& publication);

  Clock::time_point now() const;
  /// Ends the delays that are due and pushes what can be pushed. False when there was nothing to push.
  bool pump();
  void advance(Clock::duration duration);
  /// When the next delayed message comes back.
  std::optional<Clock::time_point> next_due(bool only_retries = false) const;
  /// Shown every new message that is published to an exchange, whether or not a queue takes it. When it returns
  /// true, it counts as a queue that does.
  void tap(std::function<bool(const Envelope&)> observer);
  /// The messages that wait in a queue, left where they are.
  std::vector<Envelope> peek(const std::string& queue) const;

 private:
  struct Stored {
    Envelope message;
    int returns = 0;
  };
  /// Keyed by arrival, so that a requeued message regains its place.
  using Messages = std::map<std::uint64_t, Stored>;

  struct Reader {
    Source source;
    bool push = false;
    Messages unacknowledged = {};
    std::uint64_t generation = 0;
    bool wants_count = false;
  };

  struct Delayed {
    Envelope message;
    DelayRoute route;
  };

  Clock::time_point locked_now() const;
  /// False when no queue takes it.
  bool route(const Envelope& message);
  void end_delay(Delayed&& delayed);
  /// The oldest of those that are pushed to; null when there is none.
  const Reader* first_reader_of(const std::string& queue) const;
  Delivery take(SourceId id, Reader& reader);
  void give_back(Reader& reader, Messages::iterator message);
  void give_back_all(Reader& reader);
  void changed();
  void serve();

  const Time time_;
  /// Held while callbacks run, and taken before `mutex_`.
  std::mutex callback_mutex_;
  mutable std::mutex mutex_;
  std::condition_variable wake_;
  bool changed_ = false;
  bool closing_ = false;
  Clock::time_point manual_now_;
  std::uint64_t next_number_ = 1;
  std::map<std::string, Messages> queues_;
  std::map<std::string, std::set<std::string>> bindings_;
  std::multimap<Clock::time_point, Delayed> delayed_;
  std::map<SourceId, Reader> readers_;
  std::function<bool(const Envelope&)> tap_;
  std::thread thread_;
};

}  // namespace twolane::detail
