#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Allocator.h>

#include <array>
#include <deque>

#include "link/provenance/data.hpp"
#include "model/ids.hpp"

namespace twolane::analyzer {

// The origins of an object's members, for an object that the program filled itself. A set is flat: it also holds the
// members of members. Each is kept once, and named by a number; 0 is the empty one.
//
// A large program has very many sets that differ in a few members. So a set is split by its fields' ids into parts,
// which are kept once too.
class MemberSets {
 public:
  MemberSets() : sets_(1), parts_(1) {}

  Data join(const Data& left, const Data& right);
  // `object` after `value` was stored in its field.
  Data store(Data object, Id field, const Data& value);

  // `data` without these origins, in its members too.
  Data strip(Data data, OriginSet origins);

  OriginSet origins_of(std::uint32_t set, Id field) const;
  // Of a value and all its members.
  OriginSet all_origins(const Data& data) const { return with(data.origins, sets_[data.members].origins); }

 private:
  // The origins take the place of the low bits of the field's id.
  struct Member {
    Id field : 48;
    Id origins : 16;

    bool operator<(const Member& other) const { return field < other.field; }
  };
  struct Part {
    const Member* first = nullptr;
    std::uint16_t count = 0;
    OriginSet origins = 0;

    llvm::ArrayRef<Member> members() const { return {first, count}; }  // sorted
  };
  static constexpr std::size_t parts_per_set = 16;
  using Parts = std::array<std::uint32_t, parts_per_set>;
  struct Set {
    Parts parts{};
    OriginSet origins = 0;
  };

  std::uint32_t intern_part(llvm::ArrayRef<Member> members);
  std::uint32_t intern_set(const Parts& parts);
  std::uint32_t unite_parts(std::uint32_t left, std::uint32_t right);
  std::uint32_t unite(std::uint32_t left, std::uint32_t right);

  llvm::BumpPtrAllocator arena_;
  std::deque<Set> sets_;
  std::deque<Part> parts_;
  llvm::DenseMap<Id, std::uint32_t> sets_by_content_;
  llvm::DenseMap<Id, std::uint32_t> parts_by_content_;
  llvm::DenseMap<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> recent_unions_;
};

}  // namespace twolane::analyzer
