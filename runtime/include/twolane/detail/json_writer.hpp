#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <twolane/detail/json_value.hpp>

namespace twolane::detail {

/// Takes one value, piece by piece. One writer makes text, and the other a `nlohmann::json`.
class JsonWriter {
 public:
  virtual void null() = 0;
  virtual void boolean(bool value) = 0;
  virtual void signed_integer(std::int64_t value) = 0;
  virtual void unsigned_integer(std::uint64_t value) = 0;
  /// Throws `CodecError` for NaN and the infinities.
  virtual void floating(double value) = 0;
  virtual void long_floating(long double value) = 0;
  /// Takes a JSON number's text, of which no digit may be lost.
  virtual void exact_number(std::string_view text) = 0;
  virtual void string(std::string_view text) = 0;
  virtual void key(std::string_view text) = 0;
  /// A key that is known to need no escapes.
  virtual void identifier_key(std::string_view text) = 0;
  virtual void begin_array() = 0;
  virtual void end_array() = 0;
  virtual void begin_object() = 0;
  virtual void end_object() = 0;
  virtual void whole(Json json) = 0;

  /// In a rejection, invalid UTF-8 becomes U+FFFD, because it must be published whatever its reason contains.
  bool replaces_bad_text() const { return replaces_bad_text_; }

 protected:
  explicit JsonWriter(bool replaces_bad_text) : replaces_bad_text_(replaces_bad_text) {}
  ~JsonWriter() = default;

 private:
  bool replaces_bad_text_;
};

using WriteErased = void (*)(JsonWriter& writer, const void* value, Dialect dialect);

std::string write_text(WriteErased write, const void* value, bool replaces_bad_text);
void write_nlohmann(Json& json, WriteErased write, const void* value, Dialect dialect = Dialect::plain);

/// Writes a parsed value out again.
void write_value(JsonWriter& writer, JsonValue json);

}  // namespace twolane::detail
