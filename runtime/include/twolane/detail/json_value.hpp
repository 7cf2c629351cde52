#pragma once

// Parsed JSON as an array of 32-bit words, which takes at most three bytes for each byte of its text.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

namespace twolane::detail {

using Json = nlohmann::json;

enum class Dialect { plain, dshop };

/// A view of one value, or of none. A value's first word holds its kind and a payload.
class JsonValue {
 public:
  enum class Kind : std::uint32_t {
    null,
    boolean,         ///< The payload is 0 or 1.
    small_integer,   ///< The payload is the value, with its sign.
    integer,         ///< Two more words hold a `std::int64_t`.
    number,          ///< The payload is the offset of its text. Two more words hold the nearest double.
    rounded_number,  ///< The same, but its text was made from a double, and may not be what the sender wrote.
    string,          ///< The payload is the offset of its unescaped text. One more word holds the length.
    array,           ///< The payload counts its words, with those of the elements, which follow.
    object,          ///< The same. Keys and values alternate.
  };
  static constexpr unsigned kind_bits = 4;
  static constexpr std::int64_t small_limit = std::int64_t{1} << (31 - kind_bits);

  static constexpr std::uint32_t word_of(Kind kind, std::size_t payload) {
    return static_cast<std::uint32_t>(payload << kind_bits) | static_cast<std::uint32_t>(kind);
  }

  JsonValue() = default;
  JsonValue(const std::uint32_t* words, const char* text) : words_(words), text_(text) {}

  bool absent() const { return words_ == nullptr; }
  Kind kind() const { return static_cast<Kind>(*words_ & ((1U << kind_bits) - 1)); }
  bool is(Kind wanted) const { return kind() == wanted; }
  bool is_number() const { return kind() >= Kind::small_integer && kind() <= Kind::rounded_number; }

  bool boolean() const { return payload() != 0; }
  bool is_integer() const { return is(Kind::small_integer) || is(Kind::integer); }
  std::int64_t integer() const {
    std::int64_t value = static_cast<std::int32_t>(*words_) >> kind_bits;
    if (is(Kind::integer)) std::memcpy(&value, words_ + 1, sizeof value);
    return value;
  }
  std::string_view string() const { return {text_ + payload(), words_[1]}; }
  /// Of any kind of number.
  double nearest_double() const;
  std::string number_text() const;
  /// Of a number that is not an integer.
  std::string_view long_number_text() const;

  /// An array's or object's first part; `after()` if it is empty.
  JsonValue first() const { return {words_ + 1, text_}; }
  /// What follows this value and all of its parts.
  JsonValue after() const {
    if (kind() <= Kind::small_integer) return {words_ + 1, text_};
    return {words_ + (kind() >= Kind::array ? payload() : (is(Kind::string) ? 2 : 3)), text_};
  }
  /// The elements of an array.
  std::size_t count() const;
  /// An object's last member with exactly this name.
  JsonValue member(std::string_view name) const;

  const std::uint32_t* words() const { return words_; }
  const char* text() const { return text_; }
  bool operator==(const JsonValue& other) const { return words_ == other.words_; }

 private:
  std::uint32_t payload() const { return *words_ >> kind_bits; }

  const std::uint32_t* words_ = nullptr;
  const char* text_ = nullptr;
};

/// A whole text, checked and parsed. Throws `CodecError`, naming the byte at fault.
class JsonDocument {
 public:
  struct Storage;

  explicit JsonDocument(std::string_view text);
  JsonValue root() const { return root_; }

 private:
  struct Release {
    void operator()(Storage* storage) const noexcept;
  };

  std::unique_ptr<Storage, Release> storage_;
  JsonValue root_;
};

/// A value that was not parsed from a text.
class JsonCopy {
 public:
  explicit JsonCopy(const Json& json);
  /// The words refer to `text`, which must outlive the copy.
  JsonCopy(std::vector<std::uint32_t> words, const char* text);
  JsonCopy(const JsonCopy&) = delete;
  JsonCopy& operator=(const JsonCopy&) = delete;
  ~JsonCopy();

  JsonValue root() const { return {words_.data(), text_}; }

 private:
  void append(const Json& json);
  void append_string(std::string_view text);
  void append_number(const Json& number);
  void append_wide(JsonValue::Kind kind, const void* eight_bytes);

  std::vector<std::uint32_t> words_;
  std::string own_text_;
  const char* text_ = nullptr;
};

Json to_nlohmann(JsonValue json);

[[noreturn]] void throw_expected(std::string_view expected, JsonValue found);
/// Throws "<the value> <problem>".
[[noreturn]] void throw_bad_value(JsonValue value, std::string_view problem);
/// Rethrows the exception in flight as a CodecError whose path begins with this member or index.
[[noreturn]] void rethrow_within(std::string_view member);
[[noreturn]] void rethrow_within(std::size_t index);

void expect_object(JsonValue json, Dialect dialect);
/// The array that `json` is or, in DShop's dialect, holds as `$values`.
JsonValue array_of(JsonValue json, Dialect dialect, std::optional<std::size_t> size = {});
/// How many elements to make room for before any has been read: a short array of bad ones must not claim much memory.
std::size_t reservable(JsonValue json, std::size_t element_size);
bool read_boolean(JsonValue json);
std::int64_t read_signed(JsonValue json, std::int64_t lowest, std::int64_t highest);
std::uint64_t read_unsigned(JsonValue json, std::uint64_t highest);
double read_floating(JsonValue json, double highest);
long double read_long_double(JsonValue json);
void read_string(JsonValue json, std::string& value);
/// Empty unless the whole text is an integer that fits 64 bits.
std::optional<Json> integer_from_text(std::string_view text);

}  // namespace twolane::detail
