#pragma once

// The list of members that TWOLANE_JSON makes. The library walks it, to read and to write.

#include <cstddef>
#include <string_view>

#include <twolane/detail/json_writer.hpp>

namespace twolane::detail {

/// Makes argument-dependent lookup find what a macro declared for exactly this type, and not for a base.
template <class T>
struct Exactly {};

enum class Presence { required, defaulted };

struct Member {
  const char* name = nullptr;
  Presence presence = Presence::required;
  /// `json` may be absent.
  void (*read)(JsonValue json, void* member, Dialect dialect) = nullptr;
  void (*write)(JsonWriter& writer, const void* member, Dialect dialect) = nullptr;
  /// Set for a `std::optional`.
  bool (*is_empty)(const void* member) = nullptr;
};

/// `members` ends with one that has no name.
constexpr bool has_repeated_name(const Member* members) {
  for (; members->name != nullptr; ++members) {
    for (const Member* later = members + 1; later->name != nullptr; ++later) {
      if (std::string_view(members->name) == later->name) return true;
    }
  }
  return false;
}

struct Schema;
/// `members` ends with one that has no name. The result is never freed, so a bus may run while statics are destroyed.
const Schema& make_schema(const Member* members, Dialect dialect);

/// The member that says which alternative of a variant an object is.
struct VariantTag {
  std::string_view member;
  std::string_view value;
};

/// What to do with one object's members: read them from `source` or, when there is a writer, write them.
struct MemberVisit {
  JsonValue source = {};
  JsonWriter* writer = nullptr;
  const VariantTag* tag = nullptr;

  /// `addresses` are in the order that `make_schema` was given.
  void operator()(const Schema& schema, const void* const* addresses) const;
};

/// The member that `name` stands for, in any letter case and with or without underscores. It may be absent.
JsonValue find_member(JsonValue object, std::string_view name);
/// The index of the alternative that the object's tag names. An alternative with an empty tag is never chosen.
std::size_t find_alternative(JsonValue json, std::string_view member, const std::string_view* tags, std::size_t count);

[[noreturn]] void throw_missing();

}  // namespace twolane::detail
