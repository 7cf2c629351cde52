#pragma once

#include <memory>
#include <string>
#include <vector>

#include "transport/amqp/dial.hpp"

namespace twolane::detail::amqp {

/// A connection of consumers that have no credit, and so are given no message. Any member may throw `LinkError`.
class IdleConsumers {
 public:
  virtual ~IdleConsumers() = default;

  /// False when the broker refuses. It may also say so later, through `serve`.
  virtual bool attach(const std::string& queue) = 0;
  /// Keeps the heartbeat, and waits for a moment or until the bell rings. Returns the queues whose consumers have
  /// ended.
  virtual std::vector<std::string> serve(const Bell& bell) = 0;
  virtual void close() = 0;
};

/// RabbitMQ 3 takes a consumer's credit as an argument of `basic.consume`. The state must be fresh from its login.
std::unique_ptr<IdleConsumers> idle_consumers_by_argument(State state);

/// RabbitMQ 4 has dropped that argument. It speaks AMQP 1.0 on the same port, where a link begins with no credit.
std::unique_ptr<IdleConsumers> idle_consumers_by_amqp10(const Endpoint& endpoint, const std::string& name,
                                                        Interrupter& interrupter);

}  // namespace twolane::detail::amqp
