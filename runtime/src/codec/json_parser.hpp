#pragma once

#include <string_view>

namespace twolane::detail {

bool is_utf8(std::string_view text);

}  // namespace twolane::detail
