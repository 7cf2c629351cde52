#include "codec/long_double.hpp"

#include <limits>
#include <locale>
#include <sstream>

namespace twolane::detail {

std::optional<long double> parse_long_double(std::string_view text) {
  std::istringstream in{std::string(text)};
  in.imbue(std::locale::classic());
  long double number = 0;
  return in >> number ? std::optional(number) : std::nullopt;
}

std::string long_double_text(long double value) {
  using Limits = std::numeric_limits<long double>;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (int digits = Limits::digits10;; ++digits) {
    out.str("");
    out.precision(digits);
    out << value;
    if (digits == Limits::max_digits10 || parse_long_double(out.view()) == value) return out.str();
  }
}

}  // namespace twolane::detail
