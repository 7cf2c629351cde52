#pragma once

// Enumerations: by the names that TWOLANE_ENUM lists, or by nlohmann's conversions with their silent fallback checked.

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <twolane/detail/json_members.hpp>

namespace twolane::detail {

struct EnumNames;
/// `names` is the macro's text, with commas. The result is never freed, like a `Schema`.
const EnumNames& make_enum_names(const char* names, bool first_is_fallback);
std::size_t read_enumerator(JsonValue json, const EnumNames& names);
void write_enumerator(JsonWriter& writer, const EnumNames& names, std::size_t index, Dialect dialect);

template <class T>
struct Enumerators {
  const EnumNames& names;
  const T* values;
  std::size_t count;
};

template <class T>
concept NamedEnum = requires { twolane_enumerators(Exactly<T>{}); };

/// NLOHMANN_JSON_SERIALIZE_ENUM makes templates that compare the value with each entry of a table, and take the first
/// entry when none is equal. Given this in place of a `json`, they show whether that happened.
struct ComparedJson : Json {
  using Json::Json;

  /// A template, so that a comparison with anything else stays nlohmann's.
  template <std::same_as<ComparedJson> Same>
  friend bool operator==(const Same& entry, const Same& value) {
    const bool equal = static_cast<const Json&>(entry) == static_cast<const Json&>(value);
    if (!value.first_entry) value.first_entry.emplace(static_cast<const Json&>(entry));
    value.matched = value.matched || equal;
    return equal;
  }

  mutable std::optional<Json> first_entry = {};
  mutable bool matched = false;
};

struct NotJson {};

template <class T>
concept TableEnum = std::is_enum_v<T> && requires(const NotJson& json, T& value) { from_json(json, value); };

template <TableEnum T>
ComparedJson look_up(Json json, T& value) {
  ComparedJson compared;
  static_cast<Json&>(compared) = std::move(json);
  from_json(compared, value);
  return compared;
}

/// Whether a table's first entry is meant for all unknown values: it is null, or a word such as "unknown".
bool is_catch_all(const Json& entry);
void expect_same_number(JsonValue written, const Json& read);
[[noreturn]] void throw_not_enumerator(JsonValue json);
[[noreturn]] void throw_not_enumerator(std::int64_t value);

template <class T>
T read_enum(JsonValue json) {
  if constexpr (NamedEnum<T>) {
    const Enumerators<T> all = twolane_enumerators(Exactly<T>{});
    return all.values[read_enumerator(json, all.names)];
  } else if constexpr (TableEnum<T>) {
    T value{};
    const ComparedJson compared = look_up(to_nlohmann(json), value);
    if (compared.first_entry && !compared.matched && !is_catch_all(*compared.first_entry)) {
      throw_not_enumerator(json);
    }
    return value;
  } else {
    const T value = to_nlohmann(json).get<T>();
    expect_same_number(json, Json(value));
    return value;
  }
}

template <class T>
void write_enum(JsonWriter& writer, T value, Dialect dialect) {
  if constexpr (NamedEnum<T>) {
    const Enumerators<T> all = twolane_enumerators(Exactly<T>{});
    for (std::size_t index = 0; index < all.count; ++index) {
      if (all.values[index] == value) return write_enumerator(writer, all.names, index, dialect);
    }
    throw_not_enumerator(static_cast<std::int64_t>(value));
  } else if constexpr (TableEnum<T>) {
    // A value that the table lacks is written as the first entry.
    T read{};
    ComparedJson compared = look_up(Json(value), read);
    Json& json = compared;
    if (read != value && compared.first_entry && *compared.first_entry == json && !is_catch_all(json)) {
      throw_not_enumerator(static_cast<std::int64_t>(value));
    }
    writer.whole(std::move(json));
  } else {
    writer.whole(Json(value));
  }
}

}  // namespace twolane::detail
