#pragma once

#include <string_view>

namespace twolane::detail {

/// Whether a number with no exponent has so few digits that the nearest double gives them back.
bool survives_a_double(std::string_view text);

}  // namespace twolane::detail
