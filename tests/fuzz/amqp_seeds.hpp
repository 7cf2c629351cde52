#pragma once

#include <string>

namespace twolane::fuzz {

/// The bytes, after their size in 32 bits.
inline std::string sized(const std::string& bytes) {
  return std::string{0, 0, static_cast<char>(bytes.size() >> 8U), static_cast<char>(bytes.size())} + bytes;
}

/// Every property, and a header of each type.
inline std::string all_properties() {
  using namespace std::string_literals;
  const std::string table =
      "\1tt\1\1bb1\1BB1\1ss12\1uu12\1II1234\1ii1234\1ll12345678\1ff1234\1dd12345678\1DD11234\1TT12345678\1VV"s +
      "\1SS" + sized("text") + "\1xx" + sized("\xff");
  const std::string headers = table + "\1FF" + sized(table) + "\1AA" + sized("t\1A" + sized("V"));
  return "\xff\xf8\4json\4gzip" + sized(headers) + "\2\5\1c\1r\1e\1m12345678\1t\1u\1a";
}

}  // namespace twolane::fuzz
