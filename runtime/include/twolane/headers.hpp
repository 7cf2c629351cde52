#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace twolane {

/// The value of an AMQP header. Integers of every width are held as 64 bits, and floats as doubles.
class HeaderValue {
 public:
  struct Bytes {
    std::string data;
    bool operator==(const Bytes&) const = default;
  };
  struct Timestamp {
    std::uint64_t seconds;
    bool operator==(const Timestamp&) const = default;
  };
  struct Decimal {
    std::uint8_t places;
    std::uint32_t digits;
    bool operator==(const Decimal&) const = default;
  };
  using Array = std::vector<HeaderValue>;
  using Table = std::vector<std::pair<std::string, HeaderValue>>;
  using Variant =
      std::variant<std::monostate, bool, std::int64_t, double, std::string, Bytes, Timestamp, Decimal, Array, Table>;

  // Defined in the library, so that a user's file does not instantiate the variant's members.
  HeaderValue();
  HeaderValue(bool value);
  HeaderValue(std::int64_t value);
  HeaderValue(double value);
  HeaderValue(std::string value);
  HeaderValue(std::string_view value);
  HeaderValue(const char* value);
  HeaderValue(Bytes value);
  HeaderValue(Timestamp value);
  HeaderValue(Decimal value);
  HeaderValue(Array value);
  HeaderValue(Table value);
  template <std::integral Integer>
  HeaderValue(Integer value) : HeaderValue(static_cast<std::int64_t>(value)) {}
  HeaderValue(const HeaderValue&);
  HeaderValue(HeaderValue&&) noexcept;
  HeaderValue& operator=(const HeaderValue&);
  HeaderValue& operator=(HeaderValue&&) noexcept;
  ~HeaderValue();

  /// The bytes of a string or a byte array: producers use both for text.
  std::optional<std::string_view> text() const noexcept;
  std::optional<std::int64_t> integer() const noexcept;
  const Variant& value() const noexcept { return value_; }

  bool operator==(const HeaderValue& other) const;

 private:
  Variant value_;
};

using Headers = std::map<std::string, HeaderValue, std::less<>>;

/// The header's text; nothing when it is absent or of another type.
std::optional<std::string_view> header_text(const Headers& headers, std::string_view name);
/// The header's number; nothing when it is absent or of another type.
std::optional<std::int64_t> header_integer(const Headers& headers, std::string_view name);

}  // namespace twolane
