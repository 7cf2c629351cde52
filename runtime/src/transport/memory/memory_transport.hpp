#pragma once

#include <memory>

#include "transport/memory/memory_broker.hpp"
#include "transport/transport.hpp"

namespace twolane::detail {

/// One client of the broker. Closing it requeues its deliveries, as closing a connection does.
std::shared_ptr<Transport> make_memory_transport(std::shared_ptr<MemoryBroker> broker);

}  // namespace twolane::detail
