#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transport/amqp/ack_window.hpp"
#include "transport/amqp/topology.hpp"

namespace twolane::detail::amqp {

/// One queue being read, on a channel of its own, so that what closes one channel spares the other queues.
/// Only the consumer's I/O thread touches it.
///
/// A consumer keeps the prefetch that it began with, so a new prefetch needs a new consumer. A quorum queue reorders
/// what is in flight to a cancelled consumer, so the old one stays until it has used its whole prefetch.
///
/// Behind an unsettled delivery every ack needs its own frame, which slows the broker. So if the prefetch has room,
/// those acks wait for a delivery that only lacks its confirms. If a delivery is stuck, the reader leaves it on its
/// channel and consumes on another. If one of its channels is lost, all are.
class Reader {
 public:
  Reader(SourceId id, Source source, const std::string& service);

  SourceId id() const { return id_; }
  const QueueSpec& queue() const { return source_.queue; }
  bool is_open() const { return !lines_.empty(); }
  /// False when the bindings are left to whoever declared the queue.
  bool may_bind() const { return may_bind_; }
  bool owns(Channel channel) const;
  /// True when the prefetch is not used up while acks, or reads from the socket, wait to be batched.
  bool has_large_prefetch() const;
  /// Changes whenever the receipts given so far go stale.
  std::uint64_t generation() const { return generation_; }

  /// Declares and binds the queue, and opens the channel if there is none. Throws `ChannelError`, as do the next three.
  void open(Connection& connection, Topology& topology);
  void add_topic(Topology& topology, const std::string& topic);
  /// Starts, cancels or replaces the consumer as `want` asks, and sends the acks that have waited long enough. Call it
  /// again after any delivery or ack, and by the time that it returns.
  Clock::time_point steer(Connection& connection);
  std::optional<Delivery> fetch(Connection& connection);
  /// Looks for a backlog, if the source wants to know of one.
  void refresh(Topology& topology) const;

  /// `paused` is as in `Transport::pause`.
  void want(bool push, bool paused, int prefetch);
  void enforce_prefetch();
  /// True while a pause waits for `steer` to cancel the consumer.
  bool is_pausing() const { return paused_ && consumer_; }
  void receive(Delivered&& delivered, Clock::time_point now);
  /// Passes on what `receive` has gathered.
  void hand_over();
  void awaits_confirms(const Receipt& receipt);
  void settle(const Receipt& receipt, Disposition disposition);
  void send_acks(Connection& connection);
  /// Sends also the acks that `send_acks` would hold back.
  void release_acks(Connection& connection);
  /// The same, and waits until the broker's channels have them.
  void flush_acks(Connection& connection);
  /// For the end of a connection: waits until the queue has all the acks that were sent.
  void finish_consuming(Connection& connection);
  /// Tells the source. Throws `ChannelError`.
  void count_other_consumers(Connection& connection, Topology& topology) const;
  void close_channels(Connection& connection) const;
  /// The age of the oldest delivery that is not settled.
  std::optional<Clock::duration> oldest_age() const;
  /// The channels are gone, and the broker has requeued their deliveries.
  void lose_channels(bool timed_out);

  /// Kept for the consumer: when to try `open` again, and what the log was last told.
  Clock::time_point reopen_at = {};
  std::string last_failure;

 private:
  struct Line {
    Channel channel;
    AckWindow window = {};
    std::uint64_t last_tag = 0;
    bool transactional = false;
    bool acks_since_flush = false;
  };

  struct BrokerConsumer {
    std::string tag;
    int prefetch;
    /// Its deliveries have later tags than this.
    std::uint64_t after_tag;
    bool must_end = false;
  };

  Channel channel() const { return lines_[current_].channel; }
  std::size_t held() const;
  /// The line for the next consumer: the current one, an idle one, or one past the last.
  std::size_t best_line() const;
  Clock::time_point steer_consumer(Connection& connection);
  /// True when the consumer is to be cancelled even if it does not use its whole prefetch.
  bool must_end_consumer() const { return paused_ || consumer_->must_end; }
  /// Holds acks back for a while. Nothing when the consumer may be cancelled now, or else when to call it again.
  std::optional<Clock::time_point> await_full_prefetch(Connection& connection);
  /// Until when the acks behind the line's oldest open delivery wait for it.
  Clock::time_point end_of_patience(const Line& line) const;
  int used_prefetch() const;
  /// Tells a slow queue from an empty one, by asking the broker.
  bool may_deliver_more(Connection& connection) const;
  /// Hands over the deliveries that are in flight, and cancels the consumer.
  void end_consumer(Connection& connection);
  /// A consumer of higher priority takes the messages that arrive during the cancel. Closing its channel requeues them
  /// in order.
  void cancel_behind_stand_in(Connection& connection);
  void consume(Connection& connection);
  void cancel(Connection& connection);
  void write_acks(Connection& connection, Line& line, const std::vector<AckWindow::Frame>& frames);
  void open_line(Connection& connection);
  Delivery accept(Delivered&& delivered, Clock::time_point now);
  void declare(Topology& topology) const;
  void bind(Topology& topology, const std::string& topic);

  SourceId id_;
  Source source_;
  /// Of each consumer. The broker only shows them, to `twolane status`.
  Headers arguments_;
  std::vector<Line> lines_;
  std::size_t current_ = 0;
  std::uint64_t generation_ = 0;
  bool push_ = false;
  bool paused_ = false;
  std::optional<BrokerConsumer> consumer_;
  /// While the consumer waits to be replaced, acks are held back; this is when that ends if few deliveries come.
  std::optional<Clock::time_point> replace_by_;
  Clock::time_point try_replacing_at_ = {};
  /// Commands sent to the queue since it was last known to have caught up.
  std::size_t ack_commands_ = 0;
  std::optional<Clock::time_point> acks_held_until_;
  std::uint64_t consumers_ = 0;
  /// When the latest of them began.
  std::vector<Clock::time_point> consumer_starts_;
  bool may_bind_ = true;
  std::vector<Delivery> received_;
};

}  // namespace twolane::detail::amqp
