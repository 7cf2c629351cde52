#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "client.hpp"

namespace twolane::tool {

/// A private queue for copies of what is published. It ends with the connection, however the tool does, so that it
/// never goes on hiding unroutable commands.
class Tap {
 public:
  explicit Tap(Client& client);

  /// Creates no exchange: throws `Failure` if the topic's is missing.
  void bind(const std::string& topic);
  /// Takes the events that are published on the exchange because of one request, and no command.
  void bind_consequences(const std::string& exchange, const std::string& request_id);

  /// Nothing if none comes within a fraction of a second.
  std::optional<detail::Envelope> next();
  /// Writes to standard output, and keeps the connection alive while the reader is slow.
  void print(std::string_view text);

 private:
  void receive();

  Client& client_;
  amqp::Connection& connection_;
  const std::string name_;
  amqp::Channel channel_ = 0;
  std::deque<amqp::Delivered> received_;
};

/// A body on one line.
std::string body_line(const detail::Envelope& message);

}  // namespace twolane::tool
