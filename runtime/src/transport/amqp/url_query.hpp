#pragma once

#include <string>
#include <string_view>

#include "transport/amqp/settings.hpp"

namespace twolane::detail::amqp {

/// Reads the query parameters of RabbitMQ's URI specification. Throws `ConfigurationError`, whose text has no value
/// from the query in it.
void read_query(std::string_view query, Endpoint& endpoint);

/// Undoes the percent-escapes of bytes from `lowest` on.
std::string percent_decoded(std::string text, unsigned char lowest = 0);

}  // namespace twolane::detail::amqp
