// What is known of a value: where it comes from, which of its members come from elsewhere, and whether it is constant.
#pragma once

#include <cstdint>
#include <string>

namespace twolane::analyzer {

using OriginSet = std::uint16_t;

namespace origin {

inline constexpr OriginSet message = 1U << 0U;     // the message, or a value computed from it
inline constexpr OriginSet selected = 1U << 1U;    // state that the message selects
inline constexpr OriginSet chosen = 1U << 2U;      // the message decides which value it is, or whether there is one
inline constexpr OriginSet related = 1U << 3U;     // another object that selected state points to
inline constexpr OriginSet asked = 1U << 4U;       // the answer of a function that was given the message
inline constexpr OriginSet status = 1U << 5U;      // how an I/O operation went, or the handle that it gave
inline constexpr OriginSet loaded = 1U << 6U;      // read from a file or a peer
inline constexpr OriginSet own = 1U << 7U;         // made by the program
inline constexpr OriginSet unknown = 1U << 8U;     // made by code that cannot be seen
inline constexpr OriginSet link = 1U << 9U;        // with `selected`: a pointer member, whose target is only `related`
inline constexpr OriginSet outside = 1U << 10U;    // depends on code that the slice leaves out
inline constexpr OriginSet nested = 1U << 11U;     // of a member: it has known members itself
inline constexpr OriginSet derived = 1U << 12U;    // with `asked`: unseen code made it from the message itself
inline constexpr OriginSet allocated = 1U << 13U;  // a pointer from `malloc`: only whether it is null is a status
inline constexpr OriginSet unnamed = 1U << 14U;    // an enumeration that is cast from a number in the message

// What the sender controls.
inline constexpr OriginSet sender = message | selected | chosen;

}  // namespace origin

inline bool has(OriginSet set, unsigned any_of) { return (set & any_of) != 0; }
inline OriginSet with(OriginSet set, unsigned more) { return static_cast<OriginSet>(set | more); }
inline OriginSet without(OriginSet set, unsigned those) { return static_cast<OriginSet>(set & ~those); }
inline OriginSet only(OriginSet set, unsigned those) { return static_cast<OriginSet>(set & those); }

// The origins of a pointer's or an optional's content, once it is known to be present.
inline OriginSet content_of(OriginSet origins) {
  using namespace origin;
  return without(has(origins, chosen) && !has(origins, message) ? with(origins, selected) : origins, chosen);
}

// In words, for people.
std::string describe(OriginSet origins);

struct Data {
  enum class Known : std::uint8_t { nothing_yet, number, non_zero, varies };
  OriginSet origins = 0;
  Known known = Known::nothing_yet;
  std::int32_t number = 0;    // with `non_zero`: the number of the object's exact class, or 0
  std::uint32_t members = 0;  // in MemberSets

  static Data of(unsigned origins) { return {static_cast<OriginSet>(origins), Known::varies}; }
  static Data constant(std::int64_t value);
  bool is_false() const { return known == Known::number && number == 0; }
  bool is_true() const { return known == Known::non_zero || (known == Known::number && number != 0); }
  std::int32_t exact_class() const { return known == Known::non_zero ? number : 0; }
  bool operator==(const Data&) const = default;
};

inline Data varying(Data data) { return {data.origins, Data::Known::varies, 0, data.members}; }

// `data`, as the same object as `source`: it has that one's class, if that is known.
inline Data of_same_class(Data data, const Data& source) {
  return source.exact_class() == 0 ? data : Data{data.origins, source.known, source.number, data.members};
}

}  // namespace twolane::analyzer
