#pragma once

// Reads and writes a value of any supported type. Containers are walked here, not by nlohmann, so that the numbers in
// them are checked and an error can name the element.

#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <twolane/detail/json_own_conversions.hpp>
#include <twolane/detail/json_shapes.hpp>
#include <twolane/errors.hpp>

namespace twolane::detail {

Decimal read_decimal(JsonValue json);
/// From base64, or from an array of numbers.
void read_bytes(JsonValue json, std::vector<std::byte>& bytes, Dialect dialect);
void read_bytes(JsonValue json, std::vector<std::uint8_t>& bytes, Dialect dialect);
void write_bytes(JsonWriter& writer, const std::vector<std::byte>& bytes);
/// The text of a map's key, if the key's JSON is a string or an integer.
std::optional<std::string> key_text(WriteErased write, const void* key, Dialect dialect);

template <class T>
void read(JsonValue json, T& value, Dialect dialect);
template <class T>
void write(JsonWriter& writer, const T& value, Dialect dialect);

template <class T>
void write_erased(JsonWriter& writer, const void* value, Dialect dialect) {
  detail::write(writer, *static_cast<const T*>(value), dialect);
}

template <class T>
T read_new(JsonValue json, Dialect dialect) {
  if constexpr (shape_of<T> == Shape::event) {
    return EventCodec<T>::read(json);
  } else if constexpr (std::is_same_v<T, Json>) {
    return to_nlohmann(json);
  } else if constexpr (shape_of<T> != Shape::other && std::is_default_constructible_v<T>) {
    auto value = T();  // NOLINT(bugprone-invalid-enum-default-initialization): it is overwritten.
    detail::read(json, value, dialect);
    return value;
  } else if constexpr (ReadsJson<T>) {
    return read_by_own_conversions<typename LeftToNlohmann<T>::Type>(json);
  } else {
    throw Unsupported<T>{};
  }
}

template <class Key>
Key read_key(JsonValue key) {
  if constexpr (Text<Key> && std::is_constructible_v<Key, std::string>) {
    return Key(std::string(key.string()));
  } else if constexpr (std::is_integral_v<Key> && !std::is_same_v<Key, bool>) {
    const std::optional<Json> number = integer_from_text(key.string());
    if (!number) throw_bad_value(key, "is not a whole number");
    return read_new<Key>(JsonCopy(*number).root(), Dialect::plain);
  } else {
    // The key's own JSON is a string or an integer, and only its conversions know which.
    try {
      return read_new<Key>(key, Dialect::plain);
    } catch (const std::exception&) {
      const std::optional<Json> number = integer_from_text(key.string());
      if (!number) throw;
      return read_new<Key>(JsonCopy(*number).root(), Dialect::plain);
    }
  }
}

template <class T>
void read_map_object(JsonValue json, T& map, Dialect dialect) {
  using Key = typename T::key_type;
  expect_object(json, dialect);
  for (JsonValue key = json.first(); key != json.after(); key = key.after().after()) {
    if (dialect == Dialect::dshop && key.string() == "$id") continue;
    try {
      const std::size_t size = map.size();
      const auto insert = [&] {
        return map.emplace_hint(map.end(), read_key<Key>(key), read_new<typename T::mapped_type>(key.after(), dialect));
      };
      const auto entry = insert();
      if (map.size() > size) continue;
      // As in any JSON object, the last of two equal texts wins. Two texts for one key would lose an entry.
      if (!Text<Key>) throw CodecError("another key has the same value");
      map.erase(entry);
      insert();
    } catch (const std::exception&) {
      rethrow_within(key.string());
    }
  }
}

template <class Element, class T>
void read_elements(JsonValue json, T& container, Dialect dialect) {
  const JsonValue array = array_of(json, dialect);
  std::size_t index = 0;
  try {
    for (JsonValue element = array.first(); element != array.after(); element = element.after(), ++index) {
      if constexpr (shape_of<Element> == Shape::listed && std::is_default_constructible_v<Element> &&
                    requires { detail::read(element, container.emplace_back(), dialect); }) {
        detail::read(element, container.emplace_back(), dialect);
      } else if constexpr (requires { container.push_back(std::declval<Element>()); }) {
        container.push_back(read_new<Element>(element, dialect));
      } else {
        container.insert(container.end(), read_new<Element>(element, dialect));
      }
    }
  } catch (const std::exception&) {
    rethrow_within(index);
  }
}

/// An array or a tuple.
template <class T>
void read_parts(JsonValue json, T& value, Dialect dialect) {
  constexpr std::size_t size = std::conditional_t<std::is_array_v<T>, std::extent<T>, std::tuple_size<T>>::value;
  JsonValue element = array_of(json, dialect, size).first();
  std::size_t index = 0;
  const auto read_next = [&](auto& part) {
    detail::read(element, part, dialect);
    element = element.after();
    ++index;
  };
  try {
    if constexpr (shape_of<T> == Shape::fixed_array) {
      for (auto& part : value) {
        read_next(part);
      }
    } else {
      std::apply([&](auto&... parts) { (read_next(parts), ...); }, value);
    }
  } catch (const std::exception&) {
    rethrow_within(index);
  }
}

template <class... Alternatives>
void read_variant(JsonValue json, std::variant<Alternatives...>& value) {
  using All = Tags<std::variant<Alternatives...>>;
  if constexpr ((std::is_same_v<Alternatives, std::monostate> || ...)) {
    if (json.is(JsonValue::Kind::null)) return static_cast<void>(value.template emplace<std::monostate>());
  }
  const std::size_t chosen = find_alternative(json, All::member, All::values, sizeof...(Alternatives));
  std::size_t index = 0;
  const auto read_if_chosen = [&]<class T>(Exactly<T> type) {
    if constexpr (Listed<T>) {
      if (index == chosen) twolane_members(type, value.template emplace<T>(), MemberVisit{.source = json});
    }
    ++index;
  };
  (read_if_chosen(Exactly<Alternatives>{}), ...);
}

template <class T>
void read(JsonValue json, T& value, [[maybe_unused]] Dialect dialect) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::boolean) {
    value = read_boolean(json);
  } else if constexpr (shape == Shape::integer && std::is_signed_v<T>) {
    value = static_cast<T>(read_signed(json, std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()));
  } else if constexpr (shape == Shape::integer) {
    value = static_cast<T>(read_unsigned(json, std::numeric_limits<T>::max()));
  } else if constexpr (std::is_same_v<T, long double>) {
    value = read_long_double(json);
  } else if constexpr (shape == Shape::floating) {
    value = static_cast<T>(read_floating(json, std::numeric_limits<T>::max()));
  } else if constexpr (shape == Shape::string) {
    read_string(json, value);
  } else if constexpr (shape == Shape::enumeration) {
    value = read_enum<T>(json);
  } else if constexpr (shape == Shape::optional) {
    value.reset();
    if (!json.is(JsonValue::Kind::null)) value.emplace(read_new<typename T::value_type>(json, dialect));
  } else if constexpr (shape == Shape::listed) {
    twolane_members(Exactly<T>{}, value, MemberVisit{.source = json});
  } else if constexpr (shape == Shape::derived) {
    detail::read<typename WithoutOwnList<T>::Base>(json, value, dialect);
  } else if constexpr (shape == Shape::decimal) {
    value = read_decimal(json);
  } else if constexpr (shape == Shape::time) {
    value = read_time<T>(json);
  } else if constexpr (shape == Shape::variant) {
    detail::read_variant(json, value);
  } else if constexpr (shape == Shape::bytes ||
                       (shape == Shape::sequence && std::is_same_v<T, std::vector<std::uint8_t>>)) {
    read_bytes(json, value, dialect);
  } else if constexpr (shape == Shape::map) {
    value.clear();
    // Version 0.1.0 wrote pairs for every key but text.
    constexpr bool always_object = Text<typename T::key_type> && UniqueKeys<T>;
    if (!always_object &&
        (json.is(JsonValue::Kind::array) ||
         (dialect == Dialect::dshop && json.is(JsonValue::Kind::object) && !json.member("$values").absent()))) {
      read_elements<std::pair<typename T::key_type, typename T::mapped_type>>(json, value, dialect);
      if (value.size() < array_of(json, dialect).count()) throw CodecError("two pairs have the same key");
    } else {
      read_map_object(json, value, dialect);
    }
  } else if constexpr (shape == Shape::sequence) {
    value.clear();
    if constexpr (requires { value.reserve(1); }) value.reserve(reservable(json, sizeof(typename T::value_type)));
    read_elements<typename T::value_type>(json, value, dialect);
  } else if constexpr (shape == Shape::fixed_array || shape == Shape::tuple) {
    read_parts(json, value, dialect);
  } else if constexpr (shape == Shape::event || (shape == Shape::other && ReadsJson<T>)) {
    value = read_new<T>(json, dialect);
  } else {
    throw Unsupported<T>{};
  }
}

template <class T>
void write_elements(JsonWriter& writer, const T& value, Dialect dialect) {
  std::size_t index = 0;
  writer.begin_array();
  try {
    if constexpr (shape_of<T> == Shape::tuple) {
      std::apply([&](const auto&... parts) { ((detail::write(writer, parts, dialect), ++index), ...); }, value);
    } else {
      for (const auto& element : value) {
        detail::write(writer, element, dialect);
        ++index;
      }
    }
  } catch (const std::exception&) {
    rethrow_within(index);
  }
  writer.end_array();
}

template <class T>
void write_entry(JsonWriter& writer, std::string_view key, const T& value, Dialect dialect) {
  try {
    writer.key(key);
    detail::write(writer, value, dialect);
  } catch (const std::exception&) {
    rethrow_within(key);
  }
}

/// As an object if its keys can be an object's keys, and otherwise as an array of pairs.
template <class T>
void write_map(JsonWriter& writer, const T& map, Dialect dialect) {
  using Key = typename T::key_type;
  if constexpr (!UniqueKeys<T>) {
    detail::write_elements(writer, map, dialect);
  } else if constexpr (Text<Key>) {
    writer.begin_object();
    for (const auto& entry : map) {
      detail::write_entry(writer, entry.first, entry.second, dialect);
    }
    writer.end_object();
  } else {
    std::vector<std::string> keys;
    for (const auto& entry : map) {
      std::optional<std::string> key = key_text(write_erased<Key>, std::addressof(entry.first), dialect);
      if (!key) return detail::write_elements(writer, map, dialect);
      keys.push_back(std::move(*key));
    }
    auto key = keys.begin();
    writer.begin_object();
    for (const auto& entry : map) {
      detail::write_entry(writer, *key++, entry.second, dialect);
    }
    writer.end_object();
  }
}

template <class... Alternatives>
void write_variant(JsonWriter& writer, const std::variant<Alternatives...>& value) {
  const auto write_one = [&]<class T>(const T& alternative) {
    if constexpr (Listed<T>) {
      const VariantTag tag{Tags<std::variant<Alternatives...>>::member, tag_of<T>()};
      twolane_members(Exactly<T>{}, alternative, MemberVisit{.writer = &writer, .tag = &tag});
    } else {
      writer.null();
    }
  };
  std::visit(write_one, value);
}

template <class T>
void write(JsonWriter& writer, const T& value, [[maybe_unused]] Dialect dialect) {
  constexpr Shape shape = shape_of<T>;
  if constexpr (shape == Shape::boolean) {
    writer.boolean(value);
  } else if constexpr (shape == Shape::integer && std::is_signed_v<T>) {
    writer.signed_integer(value);
  } else if constexpr (shape == Shape::integer) {
    writer.unsigned_integer(value);
  } else if constexpr (std::is_same_v<T, long double>) {
    writer.long_floating(value);
  } else if constexpr (shape == Shape::floating) {
    writer.floating(value);
  } else if constexpr (shape == Shape::string) {
    writer.string(value);
  } else if constexpr (shape == Shape::enumeration) {
    detail::write_enum(writer, value, dialect);
  } else if constexpr (shape == Shape::optional) {
    if (!value) return writer.null();
    detail::write(writer, *value, dialect);
  } else if constexpr (shape == Shape::listed) {
    twolane_members(Exactly<T>{}, value, MemberVisit{.writer = &writer});
  } else if constexpr (shape == Shape::derived) {
    detail::write<typename WithoutOwnList<T>::Base>(writer, value, dialect);
  } else if constexpr (shape == Shape::event) {
    EventCodec<T>::write(writer, value);
  } else if constexpr (shape == Shape::decimal) {
    writer.exact_number(value.text());
  } else if constexpr (shape == Shape::time) {
    detail::write_time(writer, value, dialect);
  } else if constexpr (shape == Shape::variant) {
    detail::write_variant(writer, value);
  } else if constexpr (shape == Shape::bytes) {
    write_bytes(writer, value);
  } else if constexpr (shape == Shape::map) {
    detail::write_map(writer, value, dialect);
  } else if constexpr (shape == Shape::sequence || shape == Shape::fixed_array || shape == Shape::tuple) {
    detail::write_elements(writer, value, dialect);
  } else if constexpr (shape == Shape::other && WritesJson<T>) {
    writer.whole(Json(static_cast<const typename LeftToNlohmann<T>::Type&>(value)));
  } else {
    throw Unsupported<T>{};
  }
}

template <class T>
void read_member(JsonValue json, void* address, Dialect dialect) {
  T& member = *static_cast<T*>(address);
  if constexpr (std::is_default_constructible_v<T> && std::is_move_assignable_v<T>) {
    // DShop leaves out a member that holds its type's zero, whatever the C++ struct would start it at. A null does not
    // stand for the first of an enumeration's names.
    constexpr bool has_names = NamedEnum<T> || TableEnum<T>;
    if ((is_optional<T> || dialect == Dialect::dshop) &&
        (json.absent() || (!has_names && json.is(JsonValue::Kind::null)))) {
      member = T();  // NOLINT(bugprone-invalid-enum-default-initialization): zero is what was left out.
      return;
    }
  }
  if (json.absent()) throw_missing();
  detail::read(json, member, dialect);
}

template <class T>
constexpr Member describe_member(const char* name, Presence presence) {
  Member member{name, presence, read_member<T>, write_erased<T>};
  if constexpr (is_optional<T>) {
    member.is_empty = [](const void* address) { return !static_cast<const T*>(address)->has_value(); };
  }
  return member;
}

/// By the list even if the type has a serializer too, since that may call the macro's `to_json`.
template <class T>
void write_listed(JsonWriter& writer, const void* value, Dialect /*dialect*/) {
  twolane_members(Exactly<T>{}, *static_cast<const T*>(value), MemberVisit{.writer = &writer});
}

}  // namespace twolane::detail
