#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace twolane::detail {

/// A value has the same hash as text and as a number of any width, so that the subscriptions of a queue agree. A
/// collision is harmless: the two keys are then ordered with each other too.
template <class Key>
std::size_t key_hash(const Key& key) {
  [[maybe_unused]] const auto combine = [](std::size_t hash, const auto& part) {
    return hash * 1'000'003U + detail::key_hash(part);
  };
  if constexpr (std::is_convertible_v<const Key&, std::string_view>) {
    return std::hash<std::string_view>()(key);
  } else if constexpr (std::is_enum_v<Key>) {
    return detail::key_hash(static_cast<std::underlying_type_t<Key>>(key));
  } else if constexpr (std::is_integral_v<Key>) {
    return detail::key_hash(std::to_string(key));
  } else if constexpr (requires { key.has_value(), *key; }) {
    return key.has_value() ? detail::key_hash(*key) : 0;
  } else if constexpr (requires { std::hash<Key>()(key); }) {
    return std::hash<Key>()(key);
  } else if constexpr (requires { key.begin() != key.end(); }) {
    std::size_t hash = 0;
    for (const auto& part : key) {
      hash = combine(hash, part);
    }
    return hash;
  } else if constexpr (requires { std::tuple_size<Key>::value; }) {
    std::size_t hash = 0;
    std::apply([&](const auto&... parts) { ((hash = combine(hash, parts)), ...); }, key);
    return hash;
  } else {
    static_assert(std::is_null_pointer_v<Key>,
                  "twolane: an ordered_by key is a string, an integer, an enum, a type with std::hash, "
                  "or an optional, tuple or container of those");
    return 0;
  }
}

}  // namespace twolane::detail
