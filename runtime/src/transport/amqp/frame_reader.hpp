#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "transport/amqp/rabbitmq.hpp"

namespace twolane::detail::amqp {

/// Takes over a connection's reading from rabbitmq-c.
///
/// rabbitmq-c decodes a message's headers before we see them. On a frame that the broker has enlarged past the limit,
/// or on deep nesting, it drops the connection or overflows the stack, and does so again at every redelivery.
class FrameReader {
 public:
  /// `tls` is null for plain TCP.
  FrameReader(int socket, ssl_st* tls);
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;
  ~FrameReader();

  /// Does not wait. Returns rabbitmq-c's status, `AMQP_STATUS_TIMEOUT` when there is no whole frame yet. The frame is
  /// valid until the next call, and its properties are `raw` only.
  int read(amqp_frame_t& frame);

  /// When the socket was last tried, and when it last gave anything.
  std::chrono::steady_clock::time_point tried_at() const { return tried_at_; }
  std::chrono::steady_clock::time_point heard_at() const { return heard_at_; }

 private:
  /// Reads what the socket has, and makes more room if a frame of `frame_size` has filled the buffer.
  int receive(std::size_t frame_size);
  int decode(std::string_view whole, amqp_frame_t& frame);

  int socket_;
  ssl_st* tls_;
  std::chrono::steady_clock::time_point tried_at_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point heard_at_ = tried_at_;
  amqp_pool_t pool_{};
  /// What is received and not yet given out lies between `begin_` and `end_`.
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace twolane::detail::amqp
