#pragma once

// A type with its own nlohmann conversions reads its members itself, which can fail silently in two ways: an unknown
// enum value becomes the first, and a `Decimal` loses digits. The body is checked for both afterwards, if the type has
// such a member. Members are found in aggregates and containers, but not in a class with constructors.

#include <concepts>
#include <cstddef>
#include <set>
#include <type_traits>
#include <typeindex>
#include <utility>
#include <vector>

#include <twolane/detail/json_shapes.hpp>

namespace twolane::detail {

struct EnumTable {
  Json first_entry;
  bool (*has_entry)(const Json&);
};

struct MemberSearch {
  std::vector<EnumTable> tables;
  bool has_decimal = false;
  std::set<std::type_index> seen;
};

/// Throws `CodecError` where `written` has a table's first entry, and `body` a value that the table lacks.
void expect_no_fallback(JsonValue body, const Json& written, const std::vector<EnumTable>& tables);

/// Throws `CodecError` if the body has a number that a double would change.
void expect_no_lost_digits(JsonValue body);

template <class T>
void search_type(MemberSearch& search);

/// Initialises any member of `Owner`, and so learns its type.
template <class Owner>
struct SearchedMember {
  MemberSearch* search;

  template <std::default_initializable T>
    requires(!std::is_same_v<T, Owner>)
  operator T() const {
    search_type<T>(*search);
    return T();  // NOLINT(bugprone-invalid-enum-default-initialization): it is never read.
  }
};

template <class T, std::size_t... Index>
void search_members(MemberSearch& search, std::index_sequence<Index...> /*members*/) {
  using Member = SearchedMember<T>;
  constexpr std::size_t most_members = 100;
  if constexpr (sizeof...(Index) < most_members && requires { T{Repeated<Member, Index>{}..., Member{}}; }) {
    search_members<T>(search, std::make_index_sequence<sizeof...(Index) + 1>());
  } else if constexpr (sizeof...(Index) > 0) {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
    [[maybe_unused]] const T searched{Repeated<Member, Index>{&search}...};
#pragma GCC diagnostic pop
  }
}

template <class T>
void search_type(MemberSearch& search) {
  if (!search.seen.insert(typeid(T)).second) return;
  if constexpr (TableEnum<T> && WritesJson<T>) {
    T value{};
    const ComparedJson compared = look_up(Json(value), value);
    if (!compared.first_entry || is_catch_all(*compared.first_entry)) return;
    search.tables.push_back({*compared.first_entry, [](const Json& json) {
                               T found{};
                               return look_up(json, found).matched;
                             }});
  } else if constexpr (std::is_same_v<T, Decimal>) {
    search.has_decimal = true;
  } else if constexpr (Map<T>) {
    search_type<typename T::mapped_type>(search);
  } else if constexpr (Container<T> || is_optional<T>) {
    search_type<typename T::value_type>(search);
  } else if constexpr (std::is_class_v<T> && std::is_aggregate_v<T>) {
    search_members<T>(search, std::index_sequence<>());
  }
}

template <class T>
T read_by_own_conversions(JsonValue json) {
  T value = to_nlohmann(json).get<T>();
  if constexpr (std::is_aggregate_v<T> && WritesJson<T>) {
    // Never freed, since a worker may still read messages while the program exits.
    static const MemberSearch& search = *[] {
      auto* made = new MemberSearch;
      search_type<T>(*made);
      return made;
    }();
    if (search.has_decimal) expect_no_lost_digits(json);
    if (!search.tables.empty()) expect_no_fallback(json, Json(value), search.tables);
  }
  return value;
}

}  // namespace twolane::detail
