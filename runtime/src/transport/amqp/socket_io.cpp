#include "transport/amqp/socket_io.hpp"

#include <sys/socket.h>

#include <cerrno>

#include "transport/amqp/tls.hpp"

namespace twolane::detail::amqp {

int read_some(int socket, ssl_st* tls, char* into, int room) {
  if (tls != nullptr) return read_tls(tls, into, room);
  const ssize_t count = recv(socket, into, room, MSG_DONTWAIT);
  if (count > 0) return static_cast<int>(count);
  if (count == 0) return AMQP_STATUS_CONNECTION_CLOSED;
  return errno == EAGAIN || errno == EINTR ? 0 : AMQP_STATUS_SOCKET_ERROR;
}

int write_some(int socket, ssl_st* tls, const char* bytes, int size) {
  if (tls != nullptr) return write_tls(tls, bytes, size);
  const ssize_t count = send(socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
  if (count >= 0) return static_cast<int>(count);
  return errno == EAGAIN || errno == EINTR ? 0 : AMQP_STATUS_SOCKET_ERROR;
}

}  // namespace twolane::detail::amqp
