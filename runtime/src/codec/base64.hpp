#pragma once

#include <string>
#include <string_view>

namespace twolane::detail {

std::string base64(std::string_view bytes);

}  // namespace twolane::detail
