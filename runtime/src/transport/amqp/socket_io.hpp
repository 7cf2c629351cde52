#pragma once

// Bytes on a broker's socket, without waiting. `tls` is null for plain TCP.

#include <cstdint>
#include <string>
#include <string_view>

#include "transport/amqp/rabbitmq.hpp"

namespace twolane::detail::amqp {

/// Each returns the count of bytes, zero when the socket is not ready, or a negative status of rabbitmq-c's.
int read_some(int socket, ssl_st* tls, char* into, int room);
int write_some(int socket, ssl_st* tls, const char* bytes, int size);

inline std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) {
    value = value << 8U | static_cast<unsigned char>(byte);
  }
  return value;
}

/// Big-endian, in `size` bytes.
inline void append_number(std::string& bytes, std::uint64_t number, unsigned size) {
  while (size-- > 0) {
    bytes += static_cast<char>(number >> 8U * size);
  }
}

}  // namespace twolane::detail::amqp
