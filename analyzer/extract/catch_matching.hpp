// Decides which catch clauses match an exception, by the rules of [except.handle].
#pragma once

#include "extract/catalog.hpp"

namespace twolane::analyzer {

// Whether `record` has more than one `base` in it. A clause for such a base does not match.
bool is_ambiguous_base(const clang::CXXRecordDecl* record, const clang::CXXRecordDecl* base);

// The id of a pointer or pointer-to-member type. Types that a catch clause can distinguish get different ids.
Id pointer_id(Catalog& catalog, clang::QualType pointer);

// The other pointer types whose clauses catch `pointer`. `bases` are the classes that its pointee converts to.
std::vector<Id> pointer_conversions(Catalog& catalog, clang::QualType pointer,
                                    llvm::ArrayRef<const clang::CXXRecordDecl*> bases);

}  // namespace twolane::analyzer
