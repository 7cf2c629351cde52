#pragma once

// The little of AMQP 1.0's encoding that an idle consumer needs. No message is ever sent or received with it.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace twolane::detail::amqp10 {

/// Descriptors, from the standard's parts 2, 3 and 5.
enum class Type : std::uint8_t {
  open = 0x10,
  begin = 0x11,
  attach = 0x12,
  detach = 0x16,
  end = 0x17,
  close = 0x18,
  source = 0x28,
  target = 0x29,
  sasl_mechanisms = 0x40,
  sasl_init = 0x41,
  sasl_outcome = 0x44,
};

inline constexpr std::string_view sasl_header{"AMQP\3\1\0\0", 8};
inline constexpr std::string_view amqp_header{"AMQP\0\1\0\0", 8};

// Encoded values.
inline constexpr std::string_view null = "\x40";
inline constexpr std::string_view yes = "\x41";
std::string number(std::uint32_t value);
std::string text(std::string_view value);
std::string symbol(std::string_view value);
std::string binary(std::string_view value);
std::string composite(Type type, std::initializer_list<std::string_view> fields);
/// A map of one entry.
std::string property(std::string_view key, std::string_view value);

/// A whole frame. Its channel is the session's number.
std::string frame(std::uint16_t channel, Type type, std::initializer_list<std::string_view> fields);
std::string heartbeat();

struct Frame {
  std::uint16_t channel = 0;
  /// Empty for a heartbeat or a protocol header.
  std::optional<Type> type = {};
  /// Its first field, if that is a number: the handle of a detach, or the code of a SASL outcome.
  std::optional<std::uint32_t> first_number = {};
};

/// Removes the first frame from `bytes`, if it is whole. Throws `LinkError` if it is malformed.
std::optional<Frame> take_frame(std::string& bytes);

/// RabbitMQ's address for a queue.
std::string queue_address(std::string_view queue);

}  // namespace twolane::detail::amqp10
