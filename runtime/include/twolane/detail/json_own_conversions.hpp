#pragma once

// A type with its own nlohmann conversions reads its members itself, which can fail silently in two ways: an unknown
// enum value becomes the first, and a `Decimal` loses digits. The body is checked for both afterwards, if the type has
// such a member. Members are found in aggregates, containers, tuples and variants, but not in a class with
// constructors.

#include <concepts>
#include <cstddef>
#include <set>
#include <tuple>
#include <type_traits>
#include <typeindex>
#include <utility>
#include <variant>
#include <vector>

#include <twolane/detail/json_shapes.hpp>

namespace twolane::detail {

struct EnumTable {
  Json first_entry;
  bool (*has_entry)(const Json&);
};

struct MemberSearch {
  std::vector<EnumTable> tables;
  /// Of the keys of sets and maps, which are not written in the order of the body.
  std::vector<EnumTable> key_tables;
  bool has_decimal = false;
  std::set<std::type_index> seen;
};

/// Throws `CodecError` where `written` has a table's first entry, and `body` a value that the table lacks.
void expect_no_fallback(JsonValue body, const Json& written, const MemberSearch& search);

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
void add_table(std::vector<EnumTable>& tables) {
  if constexpr (TableEnum<T> && WritesJson<T>) {
    T value{};
    const ComparedJson compared = look_up(Json(value), value);
    if (!compared.first_entry || is_catch_all(*compared.first_entry)) return;
    tables.push_back({*compared.first_entry, [](const Json& json) {
                        T found{};
                        return look_up(json, found).matched;
                      }});
  }
}

template <template <class...> class Holder, class... Parts>
  requires(std::same_as<Holder<Parts...>, std::tuple<Parts...>> ||
           std::same_as<Holder<Parts...>, std::variant<Parts...>>)
void search_parts([[maybe_unused]] MemberSearch& search, std::type_identity<Holder<Parts...>> /*type*/) {
  (search_type<std::remove_cvref_t<Parts>>(search), ...);
}

template <class First, class Second>
void search_parts(MemberSearch& search, std::type_identity<std::pair<First, Second>> /*type*/) {
  search_parts(search, std::type_identity<std::tuple<First, Second>>());
}

template <class T>
void search_type(MemberSearch& search) {
  if (!search.seen.insert(typeid(T)).second) return;
  if constexpr (Container<T> && requires { typename T::key_type; }) {
    add_table<typename T::key_type>(search.key_tables);
    search_type<typename T::key_type>(search);
  }
  if constexpr (std::is_enum_v<T>) {
    add_table<T>(search.tables);
  } else if constexpr (std::is_same_v<T, Decimal>) {
    search.has_decimal = true;
  } else if constexpr (Map<T>) {
    search_type<typename T::mapped_type>(search);
  } else if constexpr (Container<T> || is_optional<T>) {
    search_type<typename T::value_type>(search);
  } else if constexpr (requires { search_parts(search, std::type_identity<T>()); }) {
    search_parts(search, std::type_identity<T>());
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
    if (!search.tables.empty()) expect_no_fallback(json, Json(value), search);
  }
  return value;
}

}  // namespace twolane::detail
