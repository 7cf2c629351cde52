#pragma once

#include <string_view>

namespace twolane::analyzer {

// Whether an SQL statement gives exactly one row, whatever its parameters are: an aggregate or an insertion.
bool gives_one_row(std::string_view statement);

}  // namespace twolane::analyzer
