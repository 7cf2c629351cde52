#include "link/provenance/member_sets.hpp"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>

namespace twolane::analyzer {
namespace {

// Past this many in one part, further members count as the program's own.
constexpr std::size_t most_members = 12;
constexpr std::size_t most_recent_unions = 20'000;

template <class Element>
Id id_of_bytes(llvm::ArrayRef<Element> elements) {
  return id_of({reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(Element)});
}

}  // namespace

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
    Parts parts{};
    parts[field % parts_per_set] = intern_part({{field >> 16U, origins}});
    object.members = unite(object.members, intern_set(parts));
  }
  object.members = unite(object.members, value.members);
  return object;
}

Data MemberSets::strip(Data data, OriginSet origins) {
  if (has(data.origins, origins)) data.origins = with(without(data.origins, origins), origin::own);
  if (!has(sets_[data.members].origins, origins)) return data;
  Parts parts = sets_[data.members].parts;
  for (std::uint32_t& part : parts) {
    if (!has(parts_[part].origins, origins)) continue;
    llvm::SmallVector<Member, most_members> kept;
    for (const Member member : parts_[part].members()) {
      const auto from = static_cast<OriginSet>(member.origins);
      if (without(from, origins | origin::nested) != 0) kept.push_back({member.field, without(from, origins)});
    }
    part = intern_part(kept);
  }
  data.members = intern_set(parts);
  return data;
}

OriginSet MemberSets::origins_of(std::uint32_t set, Id field) const {
  for (const Member member : parts_[sets_[set].parts[field % parts_per_set]].members()) {
    if (member.field == field >> 16U) return static_cast<OriginSet>(member.origins);
  }
  return 0;
}

std::uint32_t MemberSets::intern_part(llvm::ArrayRef<Member> members) {
  if (members.empty()) return 0;
  const auto [entry, is_new] = parts_by_content_.try_emplace(id_of_bytes(members), parts_.size());
  if (!is_new) return entry->second;
  Part& part = parts_.emplace_back(Part{members.copy(arena_).data(), static_cast<std::uint16_t>(members.size())});
  for (const Member member : members)
    part.origins = with(part.origins, static_cast<OriginSet>(member.origins));
  return entry->second;
}

std::uint32_t MemberSets::intern_set(const Parts& parts) {
  if (parts == Parts{}) return 0;
  const auto [entry, is_new] = sets_by_content_.try_emplace(id_of_bytes(llvm::ArrayRef(parts)), sets_.size());
  if (!is_new) return entry->second;
  Set& set = sets_.emplace_back(Set{parts});
  for (const std::uint32_t part : parts)
    set.origins = with(set.origins, parts_[part].origins);
  return entry->second;
}

std::uint32_t MemberSets::unite_parts(std::uint32_t left, std::uint32_t right) {
  if (left == right || left == 0 || right == 0) return std::max(left, right);
  llvm::SmallVector<Member, 2 * most_members> both;
  std::ranges::merge(parts_[left].members(), parts_[right].members(), std::back_inserter(both), std::less<>());
  llvm::SmallVector<Member, most_members> members;
  for (const Member member : both) {
    if (!members.empty() && members.back().field == member.field) {
      members.back().origins |= member.origins;
    } else if (members.size() < most_members) {
      members.push_back(member);
    }
  }
  return intern_part(members);
}

std::uint32_t MemberSets::unite(std::uint32_t left, std::uint32_t right) {
  if (left == right || left == 0 || right == 0) return std::max(left, right);
  if (recent_unions_.size() >= most_recent_unions) recent_unions_.clear();
  std::uint32_t& known = recent_unions_[{std::min(left, right), std::max(left, right)}];
  if (known != 0) return known;
  Parts parts{};
  std::ranges::transform(sets_[left].parts, sets_[right].parts, parts.begin(),
                         [&](std::uint32_t one, std::uint32_t other) { return unite_parts(one, other); });
  return known = intern_set(parts);
}

}  // namespace twolane::analyzer
