#include <twolane/detail/json_value.hpp>

#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

#include <twolane/errors.hpp>

#include "codec/long_double.hpp"
#include "codec/text.hpp"

namespace twolane::detail {
namespace {

/// Above this a double no longer holds every integer, so the digits that the sender wrote may be gone.
constexpr double largest_exact_integer = 9007199254740991.0;
constexpr std::size_t longest_shown_value = 100;

std::string_view article_and_kind(JsonValue json) {
  switch (json.kind()) {
    case JsonValue::Kind::null:
      return "null";
    case JsonValue::Kind::boolean:
      return "a boolean";
    case JsonValue::Kind::string:
      return "a string";
    case JsonValue::Kind::array:
      return "an array";
    case JsonValue::Kind::object:
      return "an object";
    default:
      return "a number";
  }
}

[[noreturn]] void rethrow_at(const std::string& step) {
  try {
    throw;
  } catch (const CodecError& error) {
    const std::string& rest = error.field();
    throw CodecError(error.problem(), step + (rest.empty() || rest.starts_with('[') ? "" : ".") + rest);
  } catch (const std::exception& error) {
    throw CodecError(error.what(), step);
  }
}

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

template <class Integer>
[[noreturn]] void throw_out_of_range(JsonValue json, Integer lowest, Integer highest) {
  throw_bad_value(json, "does not fit the range " + std::to_string(lowest) + " to " + std::to_string(highest));
}

template <class Integer>
Integer read_integer(JsonValue json, Integer lowest, Integer highest) {
  const auto fitted = [&](auto number) {
    if (std::cmp_less(number, lowest) || std::cmp_greater(number, highest)) throw_out_of_range(json, lowest, highest);
    return static_cast<Integer>(number);
  };
  if (json.is_integer()) return fitted(json.integer());
  if (!json.is_number()) throw_expected("a whole number", json);
  if (const auto number = whole_text_as<std::uint64_t>(json.long_number_text())) return fitted(*number);
  const double number = json.nearest_double();
  if (number != std::trunc(number)) throw_bad_value(json, "is not a whole number");
  if (std::abs(number) > largest_exact_integer) throw_bad_value(json, "does not fit exactly");
  return fitted(static_cast<std::int64_t>(number));
}

}  // namespace

double JsonValue::nearest_double() const {
  if (is_integer()) return static_cast<double>(integer());
  double number = 0;
  std::memcpy(&number, words_ + 1, sizeof number);
  return number;
}

std::string_view JsonValue::long_number_text() const {
  const char* const begin = text_ + payload();
  const char* end = begin;
  while ((*end >= '0' && *end <= '9') || *end == '.' || *end == '-' || *end == '+' || *end == 'e' || *end == 'E') {
    ++end;
  }
  return {begin, end};
}

std::string JsonValue::number_text() const {
  return is_integer() ? std::to_string(integer()) : std::string(long_number_text());
}

std::size_t JsonValue::count() const {
  std::size_t count = 0;
  for (JsonValue element = first(), end = after(); element != end; element = element.after()) {
    ++count;
  }
  return count;
}

JsonValue JsonValue::member(std::string_view name) const {
  JsonValue found;
  for (JsonValue key = first(), end = after(); key != end; key = key.after().after()) {
    if (key.string() == name) found = key.after();
  }
  return found;
}

void throw_expected(std::string_view expected, JsonValue found) {
  throw CodecError("expected " + std::string(expected) + ", found " + std::string(article_and_kind(found)));
}

void throw_bad_value(JsonValue value, std::string_view problem) {
  std::string shown(article_and_kind(value));
  if (value.is(JsonValue::Kind::boolean)) shown = value.boolean() ? "true" : "false";
  if (value.is(JsonValue::Kind::string)) shown = quote(value.string(), longest_shown_value);
  if (value.is_number()) shown = clipped(value.number_text(), longest_shown_value);
  throw CodecError(shown + ' ' + std::string(problem));
}

void rethrow_within(std::string_view member) { rethrow_at(clipped(member, longest_shown_value)); }

void rethrow_within(std::size_t index) { rethrow_at('[' + std::to_string(index) + ']'); }

void expect_object(JsonValue json, Dialect dialect) {
  if (!json.is(JsonValue::Kind::object)) throw_expected("an object", json);
  // Absent members read as zero in this dialect, so a reference would be mistaken for an empty object.
  if (dialect == Dialect::dshop && !json.member("$ref").absent()) {
    throw CodecError("a $ref to another object is not supported; the sender must write the object out");
  }
}

JsonValue array_of(JsonValue json, Dialect dialect, std::optional<std::size_t> size) {
  if (dialect == Dialect::dshop && json.is(JsonValue::Kind::object)) {
    if (const JsonValue values = json.member("$values"); !values.absent()) json = values;
  }
  if (!json.is(JsonValue::Kind::array)) throw_expected("an array", json);
  if (size && json.count() != *size) {
    throw CodecError("expected " + std::to_string(*size) + " elements, found " + std::to_string(json.count()));
  }
  return json;
}

std::size_t reservable(JsonValue json, std::size_t element_size) {
  if (!json.is(JsonValue::Kind::array)) return 0;
  constexpr std::size_t bytes_for_each_word = 8;
  const auto words = static_cast<std::size_t>(json.after().words() - json.words());
  return std::min(json.count(), (words * bytes_for_each_word + 4096) / element_size);
}

bool read_boolean(JsonValue json) {
  if (!json.is(JsonValue::Kind::boolean)) throw_expected("true or false", json);
  return json.boolean();
}

std::int64_t read_signed(JsonValue json, std::int64_t lowest, std::int64_t highest) {
  return read_integer(json, lowest, highest);
}

std::uint64_t read_unsigned(JsonValue json, std::uint64_t highest) {
  return read_integer<std::uint64_t>(json, 0, highest);
}

double read_floating(JsonValue json, double highest) {
  if (!json.is_number()) throw_expected("a number", json);
  const double number = json.nearest_double();
  if (std::abs(number) > highest) throw_bad_value(json, "does not fit");
  return number;
}

long double read_long_double(JsonValue json) {
  if (!json.is_number()) throw_expected("a number", json);
  if (json.is_integer()) return static_cast<long double>(json.integer());
  if (!json.is(JsonValue::Kind::number)) return json.nearest_double();
  return parse_long_double(json.long_number_text()).value_or(json.nearest_double());
}

void read_string(JsonValue json, std::string& value) {
  if (!json.is(JsonValue::Kind::string)) throw_expected("a string", json);
  value.clear();
  value.append(json.string());
}

std::optional<Json> integer_from_text(std::string_view text) {
  if (const auto number = whole_text_as<std::int64_t>(text)) return Json(*number);
  if (const auto number = whole_text_as<std::uint64_t>(text)) return Json(*number);
  return std::nullopt;
}

}  // namespace twolane::detail
