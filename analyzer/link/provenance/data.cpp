#include "link/provenance/data.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace twolane::analyzer {
namespace {

// Past this many, further members count as the program's own.
constexpr std::size_t most_members = 128;

}  // namespace

std::string describe(OriginSet origins) {
  constexpr std::array<std::pair<unsigned, const char*>, 8> names{{
      {origin::message, "the message"},
      {origin::selected, "state that the message selects"},
      {origin::chosen, "a value that the message decides"},
      {origin::related, "an object that selected state points to"},
      {origin::status, "the status of an operation"},
      {origin::loaded, "data that the program loaded"},
      {origin::own, "the program's own values"},
      {origin::unknown, "the result of code that cannot be seen"},
  }};
  if (has(origins, origin::message | origin::selected)) origins = without(origins, origin::chosen);
  std::string text;
  for (const auto& [one, name] : names) {
    if (has(origins, one)) text += (text.empty() ? "" : " and ") + std::string(name);
  }
  if (text.empty()) return "only constants";
  return has(origins, origin::asked) && !has(origins, origin::sender) ? text + ", asked about the message" : text;
}

Data Data::constant(std::int64_t value) {
  if (!std::in_range<std::int32_t>(value)) return {0, Known::non_zero};
  return {0, Known::number, static_cast<std::int32_t>(value)};
}

Data MemberSets::join(const Data& left, const Data& right) {
  using enum Data::Known;
  Data result = left.known == nothing_yet ? right : left;
  result.origins = with(left.origins, right.origins);
  result.members = unite(left.members, right.members);
  if (left.known != nothing_yet && right.known != nothing_yet &&
      (left.known != right.known || left.number != right.number)) {
    result.known = left.is_true() && right.is_true() ? non_zero : varies;
    result.number = 0;
  }
  return result;
}

Data MemberSets::store(Data object, Id field, const Data& value) {
  if (object.known != Data::Known::non_zero) object = {object.origins, Data::Known::varies, 0, object.members};
  const OriginSet origins = with(without(value.origins, origin::own), value.members == 0 ? 0 : origin::nested);
  // Origins that every member inherits from the object need no entry.
  const unsigned implied = has(object.origins, origin::message | origin::selected)
                               ? only(object.origins, origin::message) | origin::selected | origin::chosen |
                                     origin::related | origin::link | origin::asked
                               : 0;
  if (without(origins, implied) == 0) return object;
  if (without(origins, origins_of(object.members, field)) != 0) {
    object.members = unite(object.members, intern({{field >> 16U, origins}}));
  }
  object.members = unite(object.members, value.members);
  return object;
}

Data MemberSets::strip(Data data, OriginSet origins) {
  if (has(data.origins, origins)) data.origins = with(without(data.origins, origins), origin::own);
  if (!has(sets_[data.members].origins, origins)) return data;
  Members kept;
  for (const Member member : sets_[data.members].members) {
    const auto from = static_cast<OriginSet>(member.origins);
    if (without(from, origins | origin::nested) != 0) kept.push_back({member.field, without(from, origins)});
  }
  data.members = kept.empty() ? 0 : intern(kept);
  return data;
}

OriginSet MemberSets::origins_of(std::uint32_t set, Id field) const {
  const Members& members = sets_[set].members;
  const auto found = std::lower_bound(members.begin(), members.end(), Member{field >> 16U, 0});
  return found != members.end() && found->field == field >> 16U ? static_cast<OriginSet>(found->origins) : 0;
}

std::uint32_t MemberSets::intern(const Members& members) {
  const Id key = id_of({reinterpret_cast<const char*>(members.data()), members.size() * sizeof(Member)});
  OriginSet all = 0;
  for (const Member member : members)
    all = with(all, static_cast<OriginSet>(member.origins));
  const auto [entry, is_new] = by_content_.try_emplace(key, static_cast<std::uint32_t>(sets_.size()));
  if (is_new) sets_.push_back({members, all});
  return entry->second;
}

std::uint32_t MemberSets::unite(std::uint32_t left, std::uint32_t right) {
  if (left == right || left == 0 || right == 0) return std::max(left, right);
  std::uint32_t& known = unions_[{std::min(left, right), std::max(left, right)}];
  if (known != 0) return known;
  Members both;
  std::ranges::merge(sets_[left].members, sets_[right].members, std::back_inserter(both), std::less<>());
  Members members;
  for (const Member member : both) {
    if (!members.empty() && members.back().field == member.field) {
      members.back().origins |= member.origins;
    } else if (members.size() < most_members) {
      members.push_back(member);
    }
  }
  return known = intern(members);
}

}  // namespace twolane::analyzer
