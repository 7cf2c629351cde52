#include "extract/catch_matching.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// Each level has up to four qualifications, so their combinations are listed only for this many.
constexpr std::size_t most_requalified_levels = 4;

// `const int* const*` is two levels, both const, that lead to `int`.
struct PointerShape {
  struct Level {
    Id owner;             // the class of a pointer to member, or 0
    unsigned qualifiers;  // of what it points to
  };
  llvm::SmallVector<Level, 2> levels;
  Id target = 0;
  bool is_noexcept = false;

  Id id() const {
    Id result = combine(combine(id_of("*"), target), Id{is_noexcept});
    for (const Level& level : levels)
      result = combine(combine(result, level.owner), level.qualifiers);
    return result;
  }
};

PointerShape shape_of(Catalog& catalog, QualType type) {
  PointerShape shape;
  while (type->isPointerType() || type->isMemberPointerType()) {
    const auto* member = type->getAs<MemberPointerType>();
    type = type->getPointeeType().getCanonicalType();
    shape.levels.push_back({member ? catalog.id(member->getMostRecentCXXRecordDecl()) : 0,
                            type.getCVRQualifiers() & (unsigned{Qualifiers::Const} | unsigned{Qualifiers::Volatile})});
  }
  const auto* function = type->getAs<FunctionProtoType>();
  shape.target = catalog.id(type);
  shape.is_noexcept = function && function->isNothrow();
  return shape;
}

// A level may gain qualifiers only if all the levels before it are const.
void add_qualifications(PointerShape shape, std::size_t level, std::vector<Id>& ids) {
  const unsigned original = shape.levels[level].qualifiers;
  for (const unsigned added :
       std::array<unsigned, 4>{0, Qualifiers::Const, Qualifiers::Volatile, Qualifiers::Const | Qualifiers::Volatile}) {
    if ((added & original) != 0) continue;
    shape.levels[level].qualifiers = original | added;
    const bool goes_on = level + 1 < std::min(shape.levels.size(), most_requalified_levels) &&
                         ((original | added) & Qualifiers::Const) != 0;
    if (goes_on) {
      add_qualifications(shape, level + 1, ids);
    } else {
      ids.push_back(shape.id());
    }
  }
}

int count_without_virtual_bases(const CXXRecordDecl* record, const CXXRecordDecl* base) {
  if (!record) return 0;
  if (record == base) return 1;
  int count = 0;
  for (const CXXBaseSpecifier& specifier : record->bases()) {
    if (!specifier.isVirtual()) count += count_without_virtual_bases(class_of(specifier.getType()), base);
  }
  return count;
}

}  // namespace

bool is_ambiguous_base(const CXXRecordDecl* record, const CXXRecordDecl* base) {
  int count = count_without_virtual_bases(record, base);
  for (const CXXBaseSpecifier& shared : record->vbases())
    count += count_without_virtual_bases(class_of(shared.getType()), base);
  return count > 1;
}

Id pointer_id(Catalog& catalog, QualType pointer) { return shape_of(catalog, pointer).id(); }

std::vector<Id> pointer_conversions(Catalog& catalog, QualType pointer, llvm::ArrayRef<const CXXRecordDecl*> bases) {
  const PointerShape shape = shape_of(catalog, pointer);
  std::vector<Id> ids;
  add_qualifications(shape, 0, ids);
  const auto add_target = [&](Id target) { add_qualifications({{shape.levels.front()}, target}, 0, ids); };
  if (pointer->isObjectPointerType()) add_target(catalog.id(catalog.context().VoidTy));
  if (shape.is_noexcept && shape.levels.size() == 1) add_target(shape.target);
  for (const CXXRecordDecl* base : bases)
    add_target(catalog.id(base));
  std::erase(ids, shape.id());
  return ids;
}

}  // namespace twolane::analyzer
