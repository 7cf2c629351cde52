#pragma once

#include <memory>

#include "transport/amqp/settings.hpp"
#include "transport/transport.hpp"

namespace twolane::detail::amqp {

/// Up to three connections, each with its thread: one publishes; one, made when a queue is first opened, consumes; and
/// one is the `Keeper`'s.
std::shared_ptr<Transport> make_transport(Settings settings, Notify notify);

}  // namespace twolane::detail::amqp
