#pragma once

#include <functional>
#include <string>
#include <typeinfo>

#include "transactions/database.hpp"

namespace twolane::detail {

/// Builds the message, and has `insert` write its row in the caller's transaction. Needs no broker. `database_type`
/// picks the bus's middleware. Returns the correlation id.
std::string put_in_outbox(Bus& bus, const std::type_info& database_type, Payload payload, const SendOptions& options,
                          const std::function<void(Database&, const OutboxRow&)>& insert);

}  // namespace twolane::detail
