#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "transport/amqp/rabbitmq.hpp"

namespace bench {

using twolane::detail::amqp::bytes_of;
using twolane::detail::amqp::view_of;

/// Bare rabbitmq-c: one connection, and one channel in confirm mode. Throws on any failure.
class Client {
 public:
  static constexpr amqp_channel_t channel = 1;

  explicit Client(std::string url);

  amqp_connection_state_t state() const { return state_.get(); }
  /// Throws if the latest request failed.
  void check() const;
  void consume(const char* queue, int prefetch = 256);
  /// Persistent JSON.
  void publish(std::string_view topic, std::string_view body, std::string_view correlation_id,
               std::string_view message_id = {});
  void ack_through(std::uint64_t tag);
  amqp_frame_t read();
  /// True when `read` has bytes to work on without going to the socket.
  bool has_buffered() const { return amqp_data_in_buffer(state()) != 0 || amqp_frames_enqueued(state()) != 0; }
  /// While corked, writes are gathered into full packets.
  void cork(bool on);
  /// Returns once the broker has read all that came before.
  void close();

 private:
  twolane::detail::amqp::State state_{amqp_new_connection()};
  bool corked_ = false;
};

}  // namespace bench
