#pragma once

// Which of a service's delay queues have been declared.
//
// AMQP has no way to ask whether a queue exists that does not log an error in the broker when it is missing. So each is
// recorded as a binding between two exchanges, and the record is read by seeing which empty messages get through.

#include <string>
#include <vector>

#include "transport/amqp/topology.hpp"

namespace twolane::detail::amqp {

/// The queues that can be registered: the levels, and `unheard`.
std::vector<std::string> delay_queues(const DelayNames& names);

/// Throws `ChannelError`.
void register_delay_queue(Topology& topology, const DelayNames& names, const std::string& queue);

/// It publishes, so an alarm would block the connection. The state must be fresh from its login, and is closed.
/// Throws `ChannelError`, and `LinkError`, also under an alarm.
std::vector<std::string> registered_delay_queues(State state, const DelayNames& names);

}  // namespace twolane::detail::amqp
