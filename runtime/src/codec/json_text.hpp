#pragma once

#include <cstddef>

namespace twolane::detail {

inline constexpr std::size_t longest_double_text = 32;

/// The fewest digits that read back as the same double, always with a point or an exponent. Returns their end.
char* print_double(char* out, double value);
void expect_finite(double value);

}  // namespace twolane::detail
