// Bytes as base64.

#include "codec/base64.hpp"

#include <openssl/evp.h>

#include <twolane/message.hpp>

namespace twolane::detail {
namespace {

/// OpenSSL takes one alphabet, needs the padding, and reads padding in the middle as zeros.
std::string canonical_base64(JsonValue json) {
  std::string text(json.string());
  // MIME's form has line breaks.
  std::erase_if(text, [](char letter) { return letter == '\r' || letter == '\n'; });
  const std::size_t padding = text.size() - (text.find_last_not_of('=') + 1);
  text.resize(text.size() - padding);
  const std::size_t needed = (4 - text.size() % 4) % 4;
  bool valid = needed != 3 && (padding == 0 || padding == needed);
  for (char& letter : text) {
    if (letter == '-') letter = '+';
    if (letter == '_') letter = '/';
    valid = valid && ((letter >= '/' && letter <= '9') || (letter >= 'A' && letter <= 'Z') ||
                      (letter >= 'a' && letter <= 'z') || letter == '+');
  }
  if (!valid) throw_bad_value(json, "is not base64");
  return text.append(needed, '=');
}

template <class Byte>
void read_base64_or_array(JsonValue json, std::vector<Byte>& bytes, Dialect dialect) {
  bytes.clear();
  if (json.is(JsonValue::Kind::string)) {
    const std::string text = canonical_base64(json);
    if (text.empty()) return;
    bytes.resize(text.size() / 4 * 3);
    EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()), reinterpret_cast<const unsigned char*>(text.data()),
                    static_cast<int>(text.size()));
    bytes.resize(bytes.size() - (text.size() - 1 - text.find_last_not_of('=')));
    return;
  }
  if (json.kind() < JsonValue::Kind::array) throw_expected("base64 or an array", json);
  const JsonValue array = array_of(json, dialect);
  try {
    for (JsonValue element = array.first(); element != array.after(); element = element.after()) {
      bytes.push_back(static_cast<Byte>(read_unsigned(element, UINT8_MAX)));
    }
  } catch (const CodecError&) {
    rethrow_within(bytes.size());
  }
}

}  // namespace

void read_bytes(JsonValue json, std::vector<std::byte>& bytes, Dialect dialect) {
  read_base64_or_array(json, bytes, dialect);
}

void read_bytes(JsonValue json, std::vector<std::uint8_t>& bytes, Dialect dialect) {
  read_base64_or_array(json, bytes, dialect);
}

std::string base64(std::string_view bytes) {
  // OpenSSL counts in an int.
  if (bytes.size() > INT_MAX / 2) throw CodecError("too many bytes");
  // It also writes a NUL after the text, where a string has one.
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

void write_bytes(JsonWriter& writer, const std::vector<std::byte>& bytes) {
  writer.string(base64({reinterpret_cast<const char*>(bytes.data()), bytes.size()}));
}

}  // namespace twolane::detail
