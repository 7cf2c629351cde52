#pragma once

// Events from the broker, copied out of rabbitmq-c's memory pools.

#include <cstdint>
#include <memory>
#include <string>
#include <variant>

#include "wire/envelope.hpp"

namespace twolane::detail::amqp {

/// The channel's number in the low 16 bits, and a serial above: numbers are reused, and ids never are. Zero is none.
using Channel = std::uint64_t;

struct Delivered {
  Channel channel = 0;
  std::uint64_t tag = 0;
  bool redelivered = false;
  std::unique_ptr<Envelope> message = {};
};

/// No queue took a mandatory publish. Its confirm follows.
struct Returned {
  Channel channel = 0;
  std::unique_ptr<Envelope> message = {};
};

struct Confirmed {
  Channel channel = 0;
  std::uint64_t tag = 0;
  bool multiple = false;
  bool accepted = false;
};

/// The broker ended a consumer, because its queue was deleted or went out of reach.
struct Cancelled {
  Channel channel = 0;
};

struct ChannelClosed {
  Channel channel = 0;
  int code = 0;
  /// Quoted, so that it is safe to print.
  std::string text;
};

using Event = std::variant<Delivered, Returned, Confirmed, Cancelled, ChannelClosed>;

}  // namespace twolane::detail::amqp
