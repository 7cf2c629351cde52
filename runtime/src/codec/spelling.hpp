#pragma once

// The spellings of a name that count as the same: in any letter case, and with or without underscores.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace twolane::detail {

inline char lower_ascii(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

bool same_name(std::string_view left, std::string_view right);
std::string camel_case(std::string_view name);

/// The index of the name that is exactly `text` or, failing that, of the only one that it is another spelling of.
/// Throws `CodecError` if there are several. An empty name is never chosen.
std::optional<std::size_t> find_name(std::string_view text, std::span<const std::string_view> names);
/// "is not one of a, b, c"
std::string not_one_of(std::span<const std::string_view> names);

}  // namespace twolane::detail
