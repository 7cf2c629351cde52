#pragma once

#include <functional>
#include <string>

#include <twolane/bus.hpp>

#include "api/delay_relay.hpp"
#include "pipeline/bus_parts.hpp"
#include "settle/in_flight.hpp"

namespace twolane::detail {

/// Sends the messages that a program gives to the bus itself, outside any `Context`.
class Sender {
 public:
  Sender(const BusParts& parts, DelayRelay& relay) : parts_(parts), relay_(relay) {}

  /// Builds the message and connects. Throws `PublishError` when it can never be published.
  Envelope prepare(Payload payload, const SendOptions& options) const;
  /// Throws `PublishError`.
  void send(Envelope message, MessageKind kind);
  /// `done` is given null or a `PublishError`, on the transport's thread.
  void send_async(Envelope message, MessageKind kind, SendCallback done);

  const InFlight& in_flight() const { return in_flight_; }

 private:
  Publication publication(Envelope message, MessageKind kind, Clock::time_point deadline) const;

  const BusParts& parts_;
  DelayRelay& relay_;
  InFlight in_flight_;
};

}  // namespace twolane::detail
