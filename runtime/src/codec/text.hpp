#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace twolane::detail {

/// Valid UTF-8 of about `limit` bytes at most. Bad bytes become U+FFFD, and a cut is marked with the full size.
std::string clipped(std::string_view text, std::size_t limit);

/// A JSON string literal with line breaks and terminal controls escaped. Letters of every script stay as they are.
std::string quote(std::string_view text, std::size_t limit = 1024);

}  // namespace twolane::detail
