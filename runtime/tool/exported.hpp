#pragma once

#include <string_view>

#include "wire/envelope.hpp"

namespace twolane::tool {

/// The message in a line that `errors export` wrote. Throws `Failure`, naming what is wrong with the line.
detail::Envelope read_exported(std::string_view line);

}  // namespace twolane::tool
