#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twolane/detail/erasure.hpp>
#include <twolane/options.hpp>

#include "transport/transport.hpp"

namespace twolane::detail {

/// A subscription with its defaults filled in.
struct Subscriber {
  std::size_t index;
  Subscription subscription;
  FailPolicy policy;
  std::shared_ptr<const QueueSpec> queue;
  /// How many of its handlers may run at once.
  int workers;

  /// True when its handler is meant for messages that were sent with this routing key.
  bool names(std::string_view routing_key) const;
  /// True with `AlsoAccepts{"#"}`.
  bool accepts_anything() const { return names("#"); }
};

/// A queue that the bus reads, and the subscriptions that share it.
struct WorkQueue {
  std::shared_ptr<QueueSpec> spec;
  std::vector<const Subscriber*> subscribers = {};
  /// Only when one of them has `ordered_by`: where a key's messages wait while its first waits for a retry.
  std::shared_ptr<const QueueSpec> held_queue = {};

  /// The subscription that a received message is for. Null when it is for none of them.
  const Subscriber* taker_of(const Envelope& message) const;
  /// The first circuit breaker in the policies of its subscriptions. A breaker stops the whole queue.
  std::optional<CircuitBreaker> breaker() const;
  /// The topics of its subscriptions to commands.
  std::vector<std::string> commands() const;
};

/// All that a bus was told to run. It does not change while the bus runs.
class Subscriptions {
 public:
  /// Throws `ConfigurationError`, and has then changed nothing.
  const Subscriber& add(Subscription subscription, const BusOptions& options);
  void add(Middleware middleware);

  const std::deque<Subscriber>& subscribers() const { return subscribers_; }
  const std::deque<WorkQueue>& queues() const { return queues_; }
  /// Outermost first.
  const std::vector<Middleware>& middleware() const { return middleware_; }
  /// Null when the bus does not read that queue.
  const WorkQueue* queue_named(std::string_view name) const;

 private:
  std::deque<Subscriber> subscribers_;
  std::deque<WorkQueue> queues_;
  std::vector<Middleware> middleware_;
};

/// "the subscription to "orders.create"", to begin a message about it.
std::string describe(const Subscription& subscription);

}  // namespace twolane::detail
