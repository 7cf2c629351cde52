#pragma once

#include <iterator>
#include <memory>
#include <string_view>
#include <type_traits>

#include <twolane/decimal.hpp>
#include <twolane/detail/json_fields.hpp>

/// Makes a struct a message, or a part of one, and gives it nlohmann JSON conversions. Write it after the struct, in
/// the struct's namespace, and name every member, those of its bases too: up to 63.
/// Errors name the field, a number that does not fit is an error, `orderId` and `OrderId` are read as `order_id`,
/// and `std::optional` members may be absent.
#define TWOLANE_JSON(Type, ...) TWOLANE_DETAIL_JSON(plain, required, Type, __VA_ARGS__)

/// The same, but an absent member keeps its initialiser.
#define TWOLANE_JSON_WITH_DEFAULTS(Type, ...) TWOLANE_DETAIL_JSON(plain, defaulted, Type, __VA_ARGS__)

/// The same for a message shared with a DShop service: it writes camelCase, reads an absent member as its type's zero,
/// and ignores `$id`.
#define TWOLANE_DSHOP_JSON(Type, ...) TWOLANE_DETAIL_JSON(dshop, required, Type, __VA_ARGS__)

/// In a list of members: this one keeps its initialiser when it is absent.
#define TWOLANE_DEFAULTED(member) (TWOLANE_ALLOWS_ABSENT, member)
/// In a list of members: this one is neither written nor read.
#define TWOLANE_LEFT_OUT(member) (TWOLANE_SKIPS, member)
/// In a list of members: all that the list does not name are left out. It is for private members.
#define TWOLANE_REST_LEFT_OUT (TWOLANE_SKIPS_REST, )

/// Writes an enumeration by these names, and reads them in any letter case. Any other value is an error.
/// Write it in the enumeration's namespace.
#define TWOLANE_ENUM(Type, ...) TWOLANE_DETAIL_ENUM(false, Type, #__VA_ARGS__, __VA_ARGS__)

/// The same, but an unknown name is read as the first one listed.
#define TWOLANE_ENUM_WITH_FALLBACK(Type, ...) TWOLANE_DETAIL_ENUM(true, Type, #__VA_ARGS__, __VA_ARGS__)

// TWOLANE_DETAIL_APPLY(USE, entry) is USE_PLAIN(entry) for a name, and USE_KIND(member) for (KIND, member).
// The kinds have our prefix so that no program's macro replaces them.
#define TWOLANE_DETAIL_SECOND(first, second, ...) second
#define TWOLANE_DETAIL_CHOOSE(...) TWOLANE_DETAIL_SECOND(__VA_ARGS__)
#define TWOLANE_DETAIL_PROBE(...) ~, TWOLANE_DETAIL_MARKED
#define TWOLANE_DETAIL_OPEN(kind, member) kind, member
#define TWOLANE_DETAIL_PASTE(use, kind, member) use##_##kind(member)
#define TWOLANE_DETAIL_CALL(...) TWOLANE_DETAIL_PASTE(__VA_ARGS__)
#define TWOLANE_DETAIL_MARKED(use, entry) TWOLANE_DETAIL_CALL(use, TWOLANE_DETAIL_OPEN entry)
#define TWOLANE_DETAIL_UNMARKED(use, entry) use##_PLAIN(entry)
#define TWOLANE_DETAIL_APPLY(use, entry) \
  TWOLANE_DETAIL_CHOOSE(TWOLANE_DETAIL_PROBE entry, TWOLANE_DETAIL_UNMARKED, ~)(use, entry)
#define TWOLANE_DETAIL_EACH(action, ...) __VA_OPT__(NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, __VA_ARGS__)))

#define TWOLANE_DETAIL_TYPE_OF(member) ::std::remove_reference_t<decltype(twolane_value.member)>

#define TWOLANE_DETAIL_EACH_TYPE(entry) TWOLANE_DETAIL_APPLY(TWOLANE_DETAIL_TYPE, entry)
#define TWOLANE_DETAIL_TYPE_PLAIN(member) , TWOLANE_DETAIL_TYPE_OF(member)
#define TWOLANE_DETAIL_TYPE_TWOLANE_ALLOWS_ABSENT(member) , TWOLANE_DETAIL_TYPE_OF(member)
#define TWOLANE_DETAIL_TYPE_TWOLANE_SKIPS(member) , TWOLANE_DETAIL_TYPE_OF(member)
#define TWOLANE_DETAIL_TYPE_TWOLANE_SKIPS_REST(member) , ::twolane::detail::RestLeftOut

#define TWOLANE_DETAIL_EACH_MEMBER(entry) TWOLANE_DETAIL_APPLY(TWOLANE_DETAIL_MEMBER, entry)
#define TWOLANE_DETAIL_MEMBER_PLAIN(member) \
  ::twolane::detail::describe_member<TWOLANE_DETAIL_TYPE_OF(member)>(#member, twolane_presence),
#define TWOLANE_DETAIL_MEMBER_TWOLANE_ALLOWS_ABSENT(member) \
  ::twolane::detail::describe_member<TWOLANE_DETAIL_TYPE_OF(member)>(#member, ::twolane::detail::Presence::defaulted),
#define TWOLANE_DETAIL_MEMBER_TWOLANE_SKIPS(member)
#define TWOLANE_DETAIL_MEMBER_TWOLANE_SKIPS_REST(member)

#define TWOLANE_DETAIL_EACH_ADDRESS(entry) TWOLANE_DETAIL_APPLY(TWOLANE_DETAIL_ADDRESS, entry)
#define TWOLANE_DETAIL_ADDRESS_PLAIN(member) ::std::addressof(twolane_value.member),
#define TWOLANE_DETAIL_ADDRESS_TWOLANE_ALLOWS_ABSENT(member) ::std::addressof(twolane_value.member),
#define TWOLANE_DETAIL_ADDRESS_TWOLANE_SKIPS(member)
#define TWOLANE_DETAIL_ADDRESS_TWOLANE_SKIPS_REST(member)

#define TWOLANE_DETAIL_JSON(dialect, presence, Type, ...)                                                            \
  [[maybe_unused]] constexpr ::std::string_view twolane_name(::twolane::detail::Exactly<Type>) { return #Type; }     \
  [[maybe_unused]] inline void twolane_members(::twolane::detail::Exactly<Type>,                                     \
                                               [[maybe_unused]] const Type& twolane_value,                           \
                                               const ::twolane::detail::MemberVisit& twolane_visit) {                \
    static_assert(                                                                                                   \
        !::twolane::detail::has_unnamed_member<Type TWOLANE_DETAIL_EACH(TWOLANE_DETAIL_EACH_TYPE, __VA_ARGS__)>(),   \
        "twolane: " #Type " has a member that its macro does not name; add it, or TWOLANE_LEFT_OUT(member)");        \
    [[maybe_unused]] constexpr auto twolane_presence = ::twolane::detail::Presence::presence;                        \
    static constexpr ::twolane::detail::Member twolane_list[] = {                                                    \
        TWOLANE_DETAIL_EACH(TWOLANE_DETAIL_EACH_MEMBER, __VA_ARGS__){}};                                             \
    static_assert(!::twolane::detail::has_repeated_name(twolane_list),                                               \
                  "twolane: " #Type "'s macro names a member twice");                                                \
    static const auto& twolane_schema =                                                                              \
        ::twolane::detail::make_schema(twolane_list, ::twolane::detail::Dialect::dialect);                           \
    const void* const twolane_addresses[] = {TWOLANE_DETAIL_EACH(TWOLANE_DETAIL_EACH_ADDRESS, __VA_ARGS__) nullptr}; \
    twolane_visit(twolane_schema, twolane_addresses);                                                                \
  }                                                                                                                  \
  [[maybe_unused]] inline ::twolane::detail::ListedAs<Type> to_json(::twolane::detail::JsonArgument&, const Type&) { \
    return {};                                                                                                       \
  }                                                                                                                  \
  [[maybe_unused]] inline ::twolane::detail::ListedAs<Type> from_json(::twolane::detail::JsonArgument&,              \
                                                                      ::std::add_lvalue_reference_t<Type>) {         \
    return {};                                                                                                       \
  }                                                                                                                  \
  [[maybe_unused]] inline void to_json(::nlohmann::json& twolane_json, const Type& twolane_value) {                  \
    ::twolane::detail::write_nlohmann(twolane_json, ::twolane::detail::write_listed<Type>,                           \
                                      ::std::addressof(twolane_value));                                              \
  }                                                                                                                  \
  [[maybe_unused]] inline void from_json(const ::nlohmann::json& twolane_json,                                       \
                                         ::std::add_lvalue_reference_t<Type> twolane_value) {                        \
    twolane_members(::twolane::detail::Exactly<Type>{}, twolane_value,                                               \
                    {.source = ::twolane::detail::JsonCopy(twolane_json).root()});                                   \
  }

#define TWOLANE_DETAIL_ENUM(fallback, Type, names, ...)                                                                \
  [[maybe_unused]] inline ::twolane::detail::Enumerators<Type> twolane_enumerators(::twolane::detail::Exactly<Type>) { \
    using enum Type;                                                                                                   \
    static constexpr Type twolane_values[] = {__VA_ARGS__};                                                            \
    static const auto& twolane_names = ::twolane::detail::make_enum_names(names, fallback);                            \
    return {twolane_names, twolane_values, ::std::size(twolane_values)};                                               \
  }                                                                                                                    \
  [[maybe_unused]] inline void to_json(::nlohmann::json& twolane_json, const Type& twolane_value) {                    \
    ::twolane::detail::write_nlohmann(twolane_json, ::twolane::detail::write_erased<Type>, &twolane_value);            \
  }                                                                                                                    \
  [[maybe_unused]] inline void from_json(const ::nlohmann::json& twolane_json,                                         \
                                         ::std::add_lvalue_reference_t<Type> twolane_value) {                          \
    twolane_value = ::twolane::detail::read_enum<Type>(::twolane::detail::JsonCopy(twolane_json).root());              \
  }
