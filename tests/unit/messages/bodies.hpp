#pragma once

// Short ways for the tests to read and write.

#include <gmock/gmock.h>

#include <string>
#include <string_view>

#include <twolane/twolane.hpp>

namespace twolane::message_tests {

using detail::decode;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

template <class T>
std::string error_of(std::string_view body) {
  try {
    decode<T>(body);
    return "it decoded";
  } catch (const CodecError& error) {
    return error.what();
  }
}

template <class T>
std::string body_of(const T& value) {
  return detail::write_text(detail::write_erased<T>, &value, false);
}

inline std::string in_quotes(std::string_view text) { return '"' + std::string(text) + '"'; }

}  // namespace twolane::message_tests
