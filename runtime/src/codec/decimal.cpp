#include <twolane/decimal.hpp>

#include <algorithm>
#include <charconv>
#include <ostream>

#include <twolane/json.hpp>

#include "codec/decimal_text.hpp"
#include "codec/text.hpp"

namespace twolane {
namespace {

/// The value is `digits` divided by ten to the power of `places`.
struct DecimalParts {
  bool negative = false;
  /// With no zeros in front, so empty for zero.
  std::string digits;
  std::int64_t places = 0;
};

std::string_view take_decimal_digits(std::string_view& rest) {
  const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
  rest.remove_prefix(digits.size());
  return digits;
}

DecimalParts split_decimal(std::string_view text) {
  std::string_view rest = text;
  const auto take = [&](char letter) { return rest.starts_with(letter) && (rest.remove_prefix(1), true); };
  DecimalParts parts{.negative = take('-'), .digits = std::string(take_decimal_digits(rest))};
  bool valid = !parts.digits.empty();
  if (take('.')) {
    const std::string_view fraction = take_decimal_digits(rest);
    valid = valid && !fraction.empty();
    parts.digits += fraction;
    parts.places = std::ssize(fraction);
  }
  if (take('e') || take('E')) {
    const bool down = !take('+') && take('-');
    const std::string_view digits = take_decimal_digits(rest);
    // An exponent that overflows keeps a value that is too large.
    int exponent = INT_MAX;
    std::from_chars(digits.data(), digits.data() + digits.size(), exponent);
    valid = valid && !digits.empty();
    parts.places += down ? exponent : -exponent;
  }
  if (!valid || !rest.empty()) throw CodecError(detail::quote(text, 100) + " is not a decimal number");
  parts.digits.erase(0, parts.digits.find_first_not_of('0'));
  return parts;
}

std::string join_decimal(DecimalParts parts) {
  if (parts.digits.empty()) parts = {.digits = {}, .places = std::max<std::int64_t>(parts.places, 0)};
  const std::int64_t size = std::ssize(parts.digits);
  if (std::max({size, size - parts.places, parts.places}) > Decimal::max_digits) {
    throw CodecError("a decimal has more than " + std::to_string(Decimal::max_digits) + " digits");
  }
  std::string& text = parts.digits;
  if (parts.places < 0) text.append(-parts.places, '0');
  if (size <= parts.places) text.insert(0, parts.places - size + 1, '0');
  if (parts.places > 0) text.insert(text.size() - parts.places, 1, '.');
  if (parts.negative) text.insert(0, 1, '-');
  return std::move(text);
}

DecimalParts without_trailing_zeros(DecimalParts parts) {
  for (; parts.digits.ends_with('0'); parts.digits.pop_back()) {
    --parts.places;
  }
  return parts;
}

[[noreturn]] void throw_lost_digits(detail::JsonValue json) {
  throw_bad_value(json, "may have lost digits in a nlohmann::json; give the struct that holds it TWOLANE_JSON");
}

}  // namespace

Decimal::Decimal(std::string_view text) : text_(join_decimal(split_decimal(text))) {}

Decimal::Decimal(std::int64_t units, int places) {
  DecimalParts parts = split_decimal(std::to_string(units));
  parts.places = places;
  text_ = join_decimal(std::move(parts));
}

std::int64_t Decimal::units(int places) const {
  DecimalParts parts = without_trailing_zeros(split_decimal(text_));
  parts.places -= places;
  const std::string whole = parts.digits.empty() ? "0" : join_decimal(std::move(parts));
  std::int64_t units = 0;
  const auto [end, error] = std::from_chars(whole.data(), whole.data() + whole.size(), units);
  if (error != std::errc() || end != whole.data() + whole.size()) {
    throw CodecError(text_ + " does not fit 64 bits with " + std::to_string(places) + " decimal places");
  }
  return units;
}

double Decimal::to_double() const {
  double nearest = 0;
  std::from_chars(text_.data(), text_.data() + text_.size(), nearest);
  return nearest;
}

std::weak_ordering Decimal::operator<=>(const Decimal& other) const {
  const DecimalParts left = without_trailing_zeros(split_decimal(text_));
  const DecimalParts right = without_trailing_zeros(split_decimal(other.text_));
  const auto sign = [](const DecimalParts& parts) { return parts.digits.empty() ? 0 : (parts.negative ? -1 : 1); };
  if (sign(left) != sign(right) || sign(left) == 0) return sign(left) <=> sign(right);
  const auto size = [](const DecimalParts& parts) {
    return std::pair(std::ssize(parts.digits) - parts.places, std::string_view(parts.digits));
  };
  return left.negative ? size(right) <=> size(left) : size(left) <=> size(right);
}

std::ostream& operator<<(std::ostream& out, const Decimal& decimal) { return out << decimal.text(); }

void to_json(nlohmann::json& json, const Decimal& decimal) {
  detail::write_nlohmann(json, detail::write_erased<Decimal>, &decimal);
}

void from_json(const nlohmann::json& json, Decimal& decimal) {
  decimal = detail::read_decimal(detail::JsonCopy(json).root());
}

bool detail::survives_a_double(std::string_view text) {
  const DecimalParts parts = without_trailing_zeros(split_decimal(text));
  return std::ssize(parts.digits) - std::min<std::int64_t>(parts.places, 0) <= std::numeric_limits<double>::digits10;
}

Decimal detail::read_decimal(JsonValue json) {
  if (json.is(JsonValue::Kind::string)) return Decimal(json.string());
  if (!json.is_number()) throw_expected("a decimal number", json);
  Decimal decimal(json.number_text());
  if (json.is(JsonValue::Kind::rounded_number) && !survives_a_double(decimal.text())) {
    throw_lost_digits(json);
  }
  return decimal;
}

void detail::expect_no_lost_digits(JsonValue body) {
  if (body.is(JsonValue::Kind::array) || body.is(JsonValue::Kind::object)) {
    for (JsonValue part = body.first(); part != body.after(); part = part.after()) {
      expect_no_lost_digits(part);
    }
  } else if (body.is(JsonValue::Kind::number) && !survives_a_double(body.number_text())) {
    // A number that is long even after rounding may be meant as a double. In a `Decimal`, `read_decimal` refuses it.
    const std::string rounded = to_nlohmann(body).dump();
    if (survives_a_double(rounded)) throw_lost_digits(body);
  }
}

}  // namespace twolane
