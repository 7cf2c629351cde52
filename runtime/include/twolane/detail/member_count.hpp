#pragma once

// Whether a struct has a data member besides those that a macro names. Where that cannot be told, the answer is no.

#include <cstddef>
#include <cstdlib>
#include <type_traits>
#include <utility>

namespace twolane::detail {

/// Initialises any member of `Owner`. It converts to no base, so an initialiser list goes on into the base's members.
template <class Owner>
struct AnyMember {
  template <class T>
    requires(!std::is_base_of_v<T, Owner>)
  operator T() const {
    std::abort();
  }
};

template <class Owner>
struct AnyEmptyBase {
  template <class T>
    requires(std::is_base_of_v<T, Owner> && std::is_empty_v<T>)
  operator T() const {
    std::abort();
  }
};

template <class T, std::size_t>
using Repeated = T;

template <class T, class... EmptyBases, std::size_t... Index>
constexpr bool takes_initialisers(std::index_sequence<Index...> members) {
  if constexpr (sizeof...(EmptyBases) < 4 && requires { T{EmptyBases{}..., AnyEmptyBase<T>{}}; }) {
    return takes_initialisers<T, EmptyBases..., AnyEmptyBase<T>>(members);
  } else {
    return requires { T{EmptyBases{}..., Repeated<AnyMember<T>, Index>{}...}; };
  }
}

/// Each element of a C array takes an initialiser of its own.
template <class T>
inline constexpr std::size_t initialisers_of = 1;
template <class T, std::size_t Size>
inline constexpr std::size_t initialisers_of<T[Size]> = Size * initialisers_of<T>;

/// Stands in the list of members' types for all that the macro does not name.
struct RestLeftOut {};

/// A struct's size cannot pass that of its members, each with the most padding that it can have.
template <class T, class... Named>
constexpr bool is_larger_than_members() {
  constexpr std::size_t unit = alignof(T);
  constexpr std::size_t named = (0 + ... + ((sizeof(Named) + unit - 1) / unit * unit));
  // With all members in one class, the only padding is what each needs before it, and that at the end.
  constexpr std::size_t in_one_class = ((unit - 1) + ... + (sizeof(Named) + alignof(Named) - 1));
  if (std::is_standard_layout_v<T> && !std::is_aggregate_v<T> && !std::is_empty_v<T> && unit <= alignof(void*) &&
      sizeof(T) > in_one_class) {
    return true;
  }
  return !std::is_empty_v<T> && sizeof(T) > named + (std::is_polymorphic_v<T> ? sizeof(void*) : 0);
}

template <class T, class... Named>
constexpr bool has_unnamed_member() {
  constexpr std::size_t named = (0 + ... + initialisers_of<Named>);
  // A member of a base's type would be counted by its own members.
  if constexpr (((std::is_same_v<Named, RestLeftOut> || std::is_base_of_v<std::remove_all_extents_t<Named>, T>) ||
                 ...)) {
    return false;
  } else if constexpr (!std::is_aggregate_v<T>) {
    return is_larger_than_members<T, Named...>();
  } else if constexpr (is_larger_than_members<T, Named...>()) {
    // Either a base has constructors, so that counting fails, or an empty base takes room.
    return !takes_initialisers<T>(std::make_index_sequence<named>()) ||
           takes_initialisers<T>(std::make_index_sequence<named + 1>());
  } else {
    return takes_initialisers<T>(std::make_index_sequence<named + 1>());
  }
}

/// Whether `Derived` is known to have no data members but those of `Base`.
template <class Derived, class Base>
constexpr bool adds_no_member() {
  if constexpr (sizeof(Derived) != sizeof(Base)) {
    return false;
  } else if constexpr (std::is_standard_layout_v<Derived>) {
    // Such a class has all of its members in one class of its hierarchy.
    return std::is_empty_v<Derived> || !std::is_empty_v<Base>;
  } else {
    // A member may stand in the padding at the base's end.
    return requires { Derived{std::declval<Base>()}; } && std::is_aggregate_v<Derived> &&
           !requires { Derived{std::declval<Base>(), AnyMember<Derived>{}}; };
  }
}

}  // namespace twolane::detail
