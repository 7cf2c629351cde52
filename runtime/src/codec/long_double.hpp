// A long double as text. libc++ has no from_chars for it, and its to_chars rounds it to a double first.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace twolane::detail {

/// The text must be a JSON number. Gives nothing if it is out of range.
std::optional<long double> parse_long_double(std::string_view text);

/// Has as many digits as it takes to read the same value back.
std::string long_double_text(long double value);

}  // namespace twolane::detail
