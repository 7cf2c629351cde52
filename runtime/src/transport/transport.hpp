#pragma once

// The interface to a broker. It is implemented for RabbitMQ and for the in-process broker.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <twolane/observer.hpp>
#include <twolane/subscription.hpp>

#include "wire/delay.hpp"
#include "wire/envelope.hpp"

namespace twolane::detail {

using Clock = std::chrono::steady_clock;
/// Tells the observer. Any thread may call it.
using Notify = std::function<void(Level, std::string)>;

struct QueueSpec {
  std::string name;
  QueueType type = QueueType::quorum;
  bool declare = true;
  /// Bound to the queue, each through its exchange.
  std::vector<std::string> topics = {};
  /// A message expires after this long, and goes to `dead_letter_exchange` if there is one.
  std::optional<std::chrono::milliseconds> time_to_live = {};
  std::string dead_letter_exchange = {};
  /// Deleted when the transport closes, or by the broker some time after a crash.
  bool temporary = false;
  /// Only the oldest consumer gets deliveries.
  bool single_active_consumer = false;
  /// For an answer queue, its service. It need not get the events that name another answer queue of that service.
  std::string answers_for = {};
};

/// Where the service's delayed messages arrive when their time has come.
QueueSpec due_queue(std::string_view service);

using SourceId = std::size_t;

/// Names one delivery. It goes stale with the channel that it came on, and the broker then delivers the message again.
struct Receipt {
  SourceId source = 0;
  std::uint64_t generation = 0;
  std::uint64_t tag = 0;
};

struct Delivery {
  /// On the heap, since a delivery is moved a dozen times and an envelope is slow to move.
  std::unique_ptr<Envelope> message = {};
  Receipt receipt = {};
  bool redelivered = false;
  Clock::time_point arrived = {};
  /// The broker's count of its redeliveries. Empty on a first delivery, and if the queue does not count them.
  std::optional<int> returns = {};
};

/// A queue that is read. The callbacks run on the transport's thread: they must be quick, and run no user code.
struct Source {
  QueueSpec queue;
  /// With none, nothing is pushed: the queue is read by `fetch` alone.
  int prefetch = 0;
  std::function<void(std::vector<Delivery>&)> on_deliveries = {};
  /// Every receipt so far is stale. If the cause was the broker's consumer timeout, gives the oldest delivery's age.
  std::function<void(std::optional<Clock::duration> timed_out_after)> on_lost = {};
  /// Called now and then while a queue with no prefetch holds messages.
  std::function<void()> on_backlog = {};
  /// Those of the queue's topics that are commands, and so should be bound to no other queue.
  std::vector<std::string> commands = {};
  /// The consumer is never replaced for speed, and what it does not finish is requeued in order.
  bool one_consumer = false;
  /// The answer to `count_other_consumers`.
  std::function<void(int)> on_other_consumers = {};
};

struct PublishResult {
  /// From best to worst.
  enum class Status { confirmed, unroutable, refused, unconfirmed };
  Status status = Status::confirmed;
  std::string reason = {};
};

struct Publication {
  Envelope message;
  /// For a message addressed straight to a queue: how to declare that queue.
  std::shared_ptr<const QueueSpec> queue = {};
  /// Repeat it until it is confirmed, even after a refusal, because it has no other destination.
  bool insist = false;
  Clock::time_point deadline = Clock::time_point::max();
  /// Called once, on any thread, perhaps before `publish` returns.
  std::function<void(PublishResult)> done = {};
  /// For a message that `enter_delay` has addressed: the way that it takes.
  std::shared_ptr<const DelayRoute> delay = {};
  /// Asked at each new connection, on the transport's thread. If it says no, the publication ends as unconfirmed.
  std::function<bool()> still_needed = {};
};

/// A new message on its way to its topic's exchange, through the service's delay queues if it has a delay.
Publication publication_of(Envelope&& message, bool is_command, const std::string& service);
/// A copy for its work queue, which it reaches after `wait`.
Publication retry_publication(Envelope copy, std::chrono::milliseconds wait, const std::string& service);

struct LinkState {
  bool connected = true;
  bool blocked = false;
  bool queues_open = true;
  /// As `Health::refusing`.
  std::vector<std::string> refusing = {};

  bool ready() const { return connected && !blocked && queues_open && refusing.empty(); }
};

enum class Disposition { ack, requeue };

/// Every member is thread-safe, and harmless after `close`. `set_flow`, `set_prefetch` and `settle` never call back.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Makes the first connection, if it is not made yet. Gives up early when `cancelled`. Throws `ConnectionError`.
  virtual void connect(const std::function<bool()>& cancelled) = 0;
  /// Declares and binds the queue, and keeps it so. Nothing is pushed before `set_flow`. Throws `ConnectionError`.
  virtual SourceId open(Source source) = 0;
  /// Says that these are about to be opened, so that they can be declared side by side. Throws `ConnectionError`.
  virtual void prepare(const std::vector<const QueueSpec*>& /*queues*/) {}
  /// Adds a topic to an open queue. Throws `ConnectionError`.
  virtual void bind(SourceId source, const std::string& topic) = 0;
  /// Keeps an `expires` policy from deleting the service's delay queues, which have no consumer, until the transport
  /// closes. That is done unasked for a source with no prefetch, and for a delay queue that a publication has declared.
  virtual void keep_delay_queues() {}
  /// Takes effect before any later `settle`.
  virtual void set_flow(SourceId source, bool push) = 0;
  /// Changes `Source::prefetch`, to 1 or more, with no requeue and in order. It takes effect when the old prefetch is
  /// next used up, and costs a few round trips. Once fewer than `prefetch` are held, that many more may arrive; when
  /// the older ones are settled, the bound is exact. It replaces the broker's consumer, so a single active consumer
  /// would stop being the active one.
  virtual void set_prefetch(SourceId source, int prefetch) = 0;
  /// Makes a smaller prefetch take effect before any later `settle`. Messages that arrive just then may be reordered.
  virtual void enforce_prefetch(SourceId /*source*/) {}
  /// Stops the flow, and requeues all that the source holds in order, which separate nacks would not keep. Its receipts
  /// go stale, and `on_lost` may follow. Neither this member nor the next calls back before it returns.
  virtual void return_all(SourceId source) = 0;
  virtual void count_other_consumers(SourceId source) = 0;
  /// Waits until the broker has seen every earlier `set_flow`. Throws `ConnectionError`.
  virtual void sync() = 0;
  /// Prepares for a handler that may kill the process. Until `resume`, no queue that counts redeliveries pushes, unless
  /// it has `one_consumer`. Waits until all that was pushed is handed over and the broker has every earlier `settle`.
  /// With no connection it returns at once.
  virtual void pause() {}
  /// It never calls back at once.
  virtual void resume() {}
  /// Takes one message, after every earlier `settle`. Nothing when the queue is empty or out of reach.
  virtual std::optional<Delivery> fetch(SourceId source) = 0;
  /// A hint that the delivery will be settled when the broker has confirmed some publishes. Later acks may wait for it.
  virtual void awaits_confirms(const Receipt& /*receipt*/) {}
  /// Does nothing with a stale receipt.
  virtual void settle(const Receipt& receipt, Disposition disposition) = 0;
  virtual bool holds(const Receipt& receipt) const = 0;

  /// Repeats the publish, across lost connections, until the broker confirms or refuses it or its deadline passes.
  virtual void publish(Publication&& publication) = 0;
  virtual std::size_t header_room() const = 0;

  virtual LinkState state() const = 0;
  virtual Clock::time_point now() const { return Clock::now(); }
  /// Sends the pending acks, and gives the broker until the deadline to take them, or a moment if that is longer.
  /// Publications that are still open end as unconfirmed. No callback runs afterwards.
  virtual void close(Clock::time_point deadline) = 0;

  /// Returns at the publication's deadline at the latest.
  PublishResult publish_and_wait(Publication publication);
};

}  // namespace twolane::detail
