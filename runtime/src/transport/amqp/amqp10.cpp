#include "transport/amqp/amqp10.hpp"

#include <algorithm>

#include "transport/amqp/faults.hpp"
#include "transport/amqp/socket_io.hpp"

namespace twolane::detail::amqp10 {
namespace {

using amqp::append_number;
using amqp::big_endian;

constexpr std::size_t head_size = 8;
constexpr std::size_t largest_expected_frame = std::size_t{1} << 20U;
constexpr std::string_view small_descriptor{"\x00\x53", 2};

std::string sized(unsigned char code, std::string_view bytes) {
  std::string encoded(1, static_cast<char>(code));
  append_number(encoded, bytes.size(), 4);
  return encoded.append(bytes);
}

std::string counted(unsigned char code, std::initializer_list<std::string_view> items) {
  std::string bytes;
  append_number(bytes, items.size(), 4);
  for (const std::string_view item : items) {
    bytes += item;
  }
  return sized(code, bytes);
}

std::string framed(std::uint16_t channel, bool sasl, std::string_view body) {
  std::string bytes;
  append_number(bytes, head_size + body.size(), 4);
  append_number(bytes, head_size / 4, 1);
  append_number(bytes, sasl ? 1 : 0, 1);
  append_number(bytes, channel, 2);
  return bytes.append(body);
}

std::string_view after(std::string_view bytes, std::size_t count) {
  return bytes.substr(std::min(count, bytes.size()));
}

std::optional<std::uint32_t> first_number_in(std::string_view list) {
  // A list's size and count take a byte each, or four.
  const std::string_view field = after(list, list.starts_with('\xc0') ? 3 : 9);
  switch (big_endian(field.substr(0, 1))) {
    case 0x43:  // zero
      return 0;
    case 0x50:  // ubyte
    case 0x52:  // small uint
      return big_endian(field.substr(1, 1));
    case 0x70:  // uint
      return big_endian(field.substr(1, 4));
    default:
      return std::nullopt;
  }
}

}  // namespace

std::string number(std::uint32_t value) {
  std::string encoded(1, 0x70);
  append_number(encoded, value, 4);
  return encoded;
}

std::string text(std::string_view value) { return sized(0xb1, value); }
std::string symbol(std::string_view value) { return sized(0xb3, value); }
std::string binary(std::string_view value) { return sized(0xb0, value); }

std::string composite(Type type, std::initializer_list<std::string_view> fields) {
  return std::string(small_descriptor) + static_cast<char>(type) + counted(0xd0, fields);
}

std::string property(std::string_view key, std::string_view value) { return counted(0xd1, {symbol(key), text(value)}); }

std::string frame(std::uint16_t channel, Type type, std::initializer_list<std::string_view> fields) {
  return framed(channel, type >= Type::sasl_mechanisms, composite(type, fields));
}

std::string heartbeat() { return framed(0, false, {}); }

std::optional<Frame> take_frame(std::string& bytes) {
  if (bytes.size() < head_size) return std::nullopt;
  if (bytes.starts_with(sasl_header) || bytes.starts_with(amqp_header)) {
    bytes.erase(0, head_size);
    return Frame{};
  }
  const std::string_view held = bytes;
  const std::size_t size = big_endian(held.substr(0, 4));
  if (size < head_size || size > largest_expected_frame) throw amqp::LinkError("the broker does not speak AMQP 1.0");
  if (held.size() < size) return std::nullopt;

  Frame taken{static_cast<std::uint16_t>(big_endian(held.substr(6, 2)))};
  const std::string_view body = after(held.substr(0, size), 4 * big_endian(held.substr(4, 1)));
  if (body.size() > small_descriptor.size() && body.starts_with(small_descriptor)) {
    taken.type = static_cast<Type>(body[2]);
    taken.first_number = first_number_in(body.substr(3));
  }
  bytes.erase(0, size);
  return taken;
}

std::string queue_address(std::string_view queue) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string address = "/queues/";
  for (const unsigned char byte : queue) {
    if ((byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '.' || byte == '_' || byte == '-') {
      address += static_cast<char>(byte);
    } else {
      address += {'%', digits[byte / 16], digits[byte % 16]};
    }
  }
  return address;
}

}  // namespace twolane::detail::amqp10
