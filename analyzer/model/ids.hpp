#pragma once

#include <cstdint>
#include <string_view>

namespace twolane::analyzer {

// A hash that names a file, type, function or variable, and is the same in every translation unit.
using Id = std::uint64_t;

Id id_of(std::string_view text);
Id combine(Id first, Id second);

}  // namespace twolane::analyzer
