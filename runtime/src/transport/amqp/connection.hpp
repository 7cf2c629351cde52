#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "transport/amqp/events.hpp"
#include "transport/amqp/faults.hpp"
#include "transport/amqp/frame_reader.hpp"
#include "transport/amqp/frame_writer.hpp"
#include "transport/amqp/rabbitmq.hpp"
#include "transport/descriptor.hpp"

namespace twolane::detail::amqp {

/// One logged-in connection, for one thread at a time. Any member may throw `LinkError`.
/// It puts messages together from frames itself: rabbitmq-c's helpers drop what arrives for other channels.
class Connection {
 public:
  /// The state must be fresh from its login.
  /// `on_blocked` is given the broker's reason when an alarm blocks the connection, and nothing when it ends.
  explicit Connection(State state, std::function<void(std::optional<std::string>)> on_blocked = {});

  std::size_t frame_size() const { return frame_size_; }
  bool blocked() const { return blocked_; }
  /// No write waits for the socket. What it has not yet taken goes out during `poll` and requests.
  bool has_unwritten() const { return !writer_.empty(); }
  /// Called a few times a second while a request waits for its reply. It must not use the connection.
  void while_awaiting_reply(std::function<void()> callback) { while_awaiting_ = std::move(callback); }

  Channel open_channel();
  void close_channel(Channel channel);
  bool is_open(Channel channel) const;

  /// Sends a request and waits for its reply, keeping the events that arrive meanwhile for `poll`.
  /// Throws `ChannelError`; the `ChannelClosed` event is given as well.
  template <class Request>
  void call(Channel channel, amqp_method_number_t method, Request request) {
    call_erased(channel, method, &request);
  }
  /// During `calls`, the channel's deliveries go to `take` as they arrive, since a whole prefetch of large bodies may
  /// come before a reply. `take` must not use the connection.
  void divert(Channel channel, std::function<void(Delivered&&)> take, const std::function<void()>& calls);
  /// The message count in the latest reply to `queue.declare` or `basic.get`.
  std::uint32_t message_count() const { return message_count_; }
  /// The consumer count in the latest reply to `queue.declare`.
  std::uint32_t consumer_count() const { return consumer_count_; }

  /// Sends a method that has no reply. Does nothing on a closed channel, whose event is still to be polled.
  template <class Request>
  void send(Channel channel, amqp_method_number_t method, Request request) {
    if (is_open(channel)) writer_.add_method(number_of(channel), method, &request);
    flush();
  }

  /// Mandatory and persistent. The headers must fit a frame.
  void publish(Channel channel, const Envelope& message);
  /// One message, to be acknowledged; nothing when the queue is empty.
  std::optional<Delivered> get(Channel channel, const std::string& queue);

  /// The next event, without waiting. It also keeps the heartbeat, so call it at least twice a second.
  std::optional<Event> poll();
  /// True while events that were read during a request are still to be polled.
  bool has_events() const { return !events_.empty(); }
  /// Returns when `poll` may have work, the bell rings, or the time is up. First call `poll` until it is empty.
  void wait(std::chrono::nanoseconds limit, const Bell* bell = nullptr);

  /// What `write` sends and publishes goes out together, at its end. It must make no request.
  void batch(const std::function<void()>& write);
  /// Sends `connection.close`, and waits until the broker has read all that came before.
  void close();

 private:
  struct ChannelState {
    Channel id = 0;
    bool closing = false;
    /// The message whose content frames are still arriving.
    std::optional<Event> partial = {};
    bool partial_is_reply = false;
    std::uint64_t body_size = 0;
    /// Set during `cancel`.
    std::function<void(Delivered&&)> take = {};
  };

  static amqp_channel_t number_of(Channel channel) { return static_cast<amqp_channel_t>(channel); }

  void call_erased(Channel channel, amqp_method_number_t method, void* request);
  void await_reply(Channel channel);
  void flush();
  bool read_frame();
  void on_frame(const amqp_frame_t& frame);
  void keep_heartbeat();
  void on_connection_method(const amqp_method_t& method);
  void on_channel_method(ChannelState& channel, const amqp_method_t& method);
  void on_content(ChannelState& channel, const amqp_frame_t& frame);

  State state_;
  std::function<void(std::optional<std::string>)> on_blocked_;
  std::function<void()> while_awaiting_;
  std::size_t frame_size_;
  FrameReader reader_;
  FrameWriter writer_;
  const std::chrono::milliseconds heartbeat_;
  std::chrono::steady_clock::time_point beat_at_ = std::chrono::steady_clock::now();
  bool batching_ = false;
  bool blocked_ = false;
  std::map<amqp_channel_t, ChannelState> channels_;
  std::uint64_t serial_ = 0;
  std::deque<Event> events_;

  bool replied_ = false;
  std::optional<Delivered> fetched_;
  std::uint32_t message_count_ = 0;
  std::uint32_t consumer_count_ = 0;
};

}  // namespace twolane::detail::amqp
