#pragma once

#include <string>

#include "transport/amqp/rabbitmq.hpp"
#include "transport/amqp/settings.hpp"

namespace twolane::detail::amqp {

/// A socket that verifies its peer. Throws `LinkError` when a file cannot be read.
amqp_socket_t* new_tls_socket(amqp_connection_state_t state, const Endpoint& endpoint);

/// The session of a socket whose handshake is done.
ssl_st* tls_session(amqp_socket_t* socket);

/// Neither waits. They return a count of bytes, or one of rabbitmq-c's negative statuses. A write that took nothing
/// must be repeated with the same bytes, which may have moved and grown.
int read_tls(ssl_st* session, char* into, int room);
int write_tls(ssl_st* session, const char* bytes, int size);

/// Why TLS last failed on this thread; empty when it did not.
std::string take_tls_failure();

}  // namespace twolane::detail::amqp
