#pragma once

// Sorts C++ types by the way that they are read and written.

#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include <twolane/decimal.hpp>
#include <twolane/detail/json_enums.hpp>
#include <twolane/detail/json_times.hpp>
#include <twolane/detail/member_count.hpp>

namespace twolane::detail {

/// Specialised for the library's own events, with `static T read(JsonValue)` and `static void write(writer, value)`.
template <class T>
struct EventCodec;

/// Converts to a `json`, and does not bring nlohmann's own overloads into argument-dependent lookup.
struct JsonArgument {
  operator Json&() const;
};

template <class T>
concept OwnConversions = requires(JsonArgument& json, T& value) { from_json(json, value); };

/// Only the primary template can be told to convert another type.
template <class T>
concept OwnSerializer =
    !requires(Json& json) { nlohmann::adl_serializer<T, void>::template to_json<Json, bool>(json, true); };

template <class T>
concept ReadsJson = requires(const Json& json) { json.template get<T>(); };

template <class T>
concept WritesJson = std::is_constructible_v<Json, const T&>;

/// Binds to a reference to `T`, and not to one to its base.
template <class T>
struct NoBaseOf {
  template <std::same_as<T> Same>
  operator Same&() const {
    std::abort();
  }
};

template <class T>
concept ExactConversions = requires(const Json& json) { from_json(json, NoBaseOf<T>{}); };

template <class Derived>
struct BaseWithConversions {
  template <class T>
    requires(std::is_base_of_v<T, Derived> && ExactConversions<T>)
  operator T() const {
    std::abort();
  }
};

/// nlohmann would take the base's conversions for it, and drop its own members.
template <class T>
concept Sliced = std::is_aggregate_v<T> && !OwnSerializer<T> && !ExactConversions<T> &&
                 requires { T{BaseWithConversions<T>{}, AnyMember<T>{}}; };

template <class T>
concept Listed = requires { twolane_name(Exactly<T>{}); };

/// The result of the overloads of `to_json` and `from_json` that TWOLANE_JSON declares for a `JsonArgument`.
template <class T>
struct ListedAs {
  using Type = T;
};

/// The nearest base with a TWOLANE_JSON.
template <class T>
using ListedBase = typename decltype(to_json(std::declval<JsonArgument&>(), std::declval<const T&>()))::Type;

/// A conversion of the type's own would make one of these calls ambiguous, or be chosen.
template <class T>
concept InheritsList = std::is_base_of_v<ListedBase<T>, T> &&
                       requires(JsonArgument& json, T& value) { typename decltype(from_json(json, value))::Type; };

template <class T>
concept Text = std::is_convertible_v<const T&, std::string_view>;

template <class T>
concept Container = !Text<T> && !nlohmann::detail::is_basic_json<T>::value &&
                    !std::is_same_v<typename T::value_type, char> && requires(T& value) {
                      value.clear();
                      value.insert(value.end(), std::declval<typename T::value_type>());
                    };

template <class T>
concept Map = requires { typename T::mapped_type; };

template <class T>
concept UniqueKeys = requires(const T& map, const typename T::key_type& key) { map.at(key); };

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;

template <class T>
concept Alternative = Listed<T> || std::is_same_v<T, std::monostate>;

template <class T>
inline constexpr bool is_tagged_variant = false;
template <class... Alternatives>
inline constexpr bool is_tagged_variant<std::variant<Alternatives...>> = (Alternative<Alternatives> && ...);

enum class Shape {
  boolean,
  integer,
  floating,
  string,
  enumeration,
  optional,
  listed,
  /// Derived from a listed struct, with no list of its own.
  derived,
  event,
  decimal,
  time,
  variant,
  bytes,
  map,
  sequence,
  fixed_array,
  tuple,
  /// Text that the member does not own.
  view,
  /// Left to nlohmann's conversions, if there are any.
  other,
};

template <class T>
constexpr Shape find_shape() {
  // NOLINTBEGIN(bugprone-branch-clone): the order of the tests matters.
  if constexpr (std::is_same_v<T, bool>) {
    return Shape::boolean;
  } else if constexpr (std::is_integral_v<T>) {
    return Shape::integer;
  } else if constexpr (std::is_floating_point_v<T>) {
    return Shape::floating;
  } else if constexpr (std::is_same_v<T, std::string>) {
    return Shape::string;
  } else if constexpr (std::is_enum_v<T>) {
    return Shape::enumeration;
  } else if constexpr (is_optional<T>) {
    return Shape::optional;
  } else if constexpr (std::is_same_v<T, Decimal>) {
    return Shape::decimal;
  } else if constexpr (std::is_same_v<T, std::string_view> || (Text<T> && !std::is_class_v<T>)) {
    return Shape::view;
  } else if constexpr (std::is_array_v<T>) {
    return Shape::fixed_array;
  } else if constexpr (requires { &EventCodec<T>::read; }) {
    return Shape::event;
  } else if constexpr (OwnSerializer<T>) {
    return Shape::other;
  } else if constexpr (Listed<T>) {
    return Shape::listed;
  } else if constexpr (InheritsList<T>) {
    return Shape::derived;
  } else if constexpr (is_tagged_variant<T>) {
    return OwnConversions<T> ? Shape::other : Shape::variant;
  } else if constexpr (OwnConversions<T>) {
    return Shape::other;
  } else if constexpr (Time<T>) {
    return Shape::time;
  } else if constexpr (std::is_same_v<T, std::vector<std::byte>>) {
    return Shape::bytes;
  } else if constexpr (Container<T>) {
    return Map<T> ? Shape::map : Shape::sequence;
  } else if constexpr (requires { std::tuple_size<T>::value; }) {
    return requires(T& value) { value.data(); } ? Shape::fixed_array : Shape::tuple;
  } else {
    return Shape::other;
  }
  // NOLINTEND(bugprone-branch-clone)
}

/// Use this only in a function template's body, which is compiled at the end of the file, so that a member's macro may
/// come after the macro of the struct that holds it.
template <class T>
inline constexpr Shape shape_of = find_shape<T>();

// Each static_assert is in a class, so that it fires once even if the type is both read and written.

template <class MemberType>
struct Unsupported {
  static_assert(shape_of<MemberType> != Shape::view, "twolane: a message owns its text; use std::string");
  static_assert(shape_of<MemberType> == Shape::view,
                "twolane: a member's type is not supported; give it TWOLANE_JSON or nlohmann conversions, or write "
                "TWOLANE_LEFT_OUT(member)");
};

template <class... Alternatives>
struct Unsupported<std::variant<Alternatives...>> {
  static_assert(is_tagged_variant<std::variant<Alternatives...>>,
                "twolane: each alternative of a std::variant must be a struct with TWOLANE_JSON, or std::monostate");
};

template <class T>
struct LeftToNlohmann {
  using Type = T;
  static_assert(!Sliced<T>, "twolane: a derived struct needs its own TWOLANE_JSON, or conversions of its own");
};

template <class Derived>
struct WithoutOwnList {
  using Base = ListedBase<Derived>;
  static_assert(adds_no_member<Derived, Base>(),
                "twolane: a derived struct needs its own TWOLANE_JSON, which names its base's members and its own");
};

template <class T>
constexpr std::string_view tag_of() {
  if constexpr (!Listed<T>) {
    return {};
  } else if constexpr (requires { typename std::bool_constant<std::string_view(T::tag).empty()>; }) {
    return T::tag;
  } else {
    const std::string_view name = twolane_name(Exactly<T>{});
    return name.substr(name.rfind(':') + 1);
  }
}

template <class T>
constexpr std::string_view tag_member_of() {
  if constexpr (requires { typename std::bool_constant<std::string_view(T::tag_member).empty()>; }) {
    return T::tag_member;
  } else {
    return {};
  }
}

template <class Variant>
struct Tags;

template <class... Alternatives>
struct Tags<std::variant<Alternatives...>> {
  static constexpr std::string_view values[] = {tag_of<Alternatives>()...};
  static constexpr std::string_view member = [] {
    for (const std::string_view chosen : {tag_member_of<Alternatives>()...}) {
      if (!chosen.empty()) return chosen;
    }
    return std::string_view("type");
  }();

  static constexpr int uses(std::string_view tag) { return (0 + ... + int{tag_of<Alternatives>() == tag}); }
  static_assert(((uses(tag_of<Alternatives>()) == 1) && ...),
                "twolane: two alternatives of a std::variant have the same tag");
  static_assert(((tag_member_of<Alternatives>().empty() || tag_member_of<Alternatives>() == member) && ...),
                "twolane: the alternatives of a std::variant disagree about tag_member");
};

}  // namespace twolane::detail
