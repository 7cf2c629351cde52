#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace twolane {

/// An exact decimal number, such as an amount of money. It keeps every digit, including trailing zeros, and does no
/// arithmetic: calculate with `units`, or give `text` to a decimal library.
class Decimal {
 public:
  static constexpr int max_digits = 100;

  Decimal() = default;
  /// Takes a number as JSON writes one, such as "-19.90" or "1.5e3". Throws `CodecError` for anything else.
  explicit Decimal(std::string_view text);
  /// `Decimal(1990, 2)` is 19.90.
  Decimal(std::int64_t units, int places);
  /// Deleted, because a double has already lost the exact digits.
  Decimal(std::floating_point auto units, int places) = delete;

  /// The number as text, with no exponent.
  const std::string& text() const noexcept { return text_; }
  /// `units(2)` of 19.9 is 1990. Throws `CodecError` if that is not a whole number or does not fit.
  std::int64_t units(int places) const;
  /// The nearest double.
  double to_double() const;

  /// Compares by value, so 19.9 equals 19.90.
  std::weak_ordering operator<=>(const Decimal& other) const;
  bool operator==(const Decimal& other) const { return std::is_eq(*this <=> other); }

 private:
  std::string text_ = "0";
};

std::ostream& operator<<(std::ostream& out, const Decimal& decimal);

/// A `nlohmann::json` holds numbers as doubles, so a decimal of more than 15 digits is stored in it as a string.
void to_json(nlohmann::json& json, const Decimal& decimal);
void from_json(const nlohmann::json& json, Decimal& decimal);

}  // namespace twolane
