#include "wire/ids.hpp"

#include <sys/random.h>
#include <uuid/uuid.h>

#include <array>
#include <cerrno>
#include <system_error>

namespace twolane::detail {
namespace {

using Uuid = std::array<unsigned char, 16>;

/// 7b1d3c52-6f0e-4a9b-9c44-2d8e5a17f3b6, the namespace of derived ids. It is part of the wire.
constexpr Uuid id_namespace{0x7b, 0x1d, 0x3c, 0x52, 0x6f, 0x0e, 0x4a, 0x9b,
                            0x9c, 0x44, 0x2d, 0x8e, 0x5a, 0x17, 0xf3, 0xb6};

bool is_hex_digit(char letter) {
  const unsigned byte = static_cast<unsigned char>(letter);
  // With no branch, which would be mispredicted for every other digit of a random id.
  return static_cast<int>(byte - '0' < 10U) + static_cast<int>((byte | 0x20U) - 'a' < 6U) != 0;
}

std::string to_text(const Uuid& uuid) {
  std::string text(UUID_STR_LEN - 1, '\0');
  uuid_unparse_lower(uuid.data(), text.data());
  return text;
}

std::string derive(std::string_view name) {
  Uuid uuid;
  uuid_generate_sha1(uuid.data(), id_namespace.data(), name.data(), name.size());
  return to_text(uuid);
}

}  // namespace

std::string random_id() {
  // uuid_generate_random would reseed the program's random() on every call.
  Uuid uuid;
  if (getentropy(uuid.data(), uuid.size()) != 0) throw std::system_error(errno, std::generic_category(), "getentropy");
  uuid[6] = (uuid[6] & 0x0fU) | 0x40U;
  uuid[8] = (uuid[8] & 0x3fU) | 0x80U;
  return to_text(uuid);
}

std::string follow_up_id(std::string_view input_id, std::string_view queue, std::string_view topic,
                         std::size_t ordinal) {
  // Only the first part can hold a line break, so no two inputs give the same name.
  std::string name;
  name.reserve(input_id.size() + queue.size() + topic.size() + 8);
  name.append(input_id).append("\n").append(queue).append("\n").append(topic).append("\n");
  return derive(name.append(std::to_string(ordinal)));
}

std::string as_guid(const std::string& id) {
  // uuid_parse would also convert it, which is slow.
  bool is_guid = id.size() == UUID_STR_LEN - 1;
  for (std::size_t at = 0; is_guid && at < id.size(); ++at) {
    const bool dash = at == 8 || at == 13 || at == 18 || at == 23;
    is_guid = dash ? id[at] == '-' : is_hex_digit(id[at]);
  }
  return is_guid ? id : derive(id);
}

}  // namespace twolane::detail
