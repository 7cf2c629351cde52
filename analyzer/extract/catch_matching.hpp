// Which catch clauses take an exception, by the rules of [except.handle].
#pragma once

#include "extract/catalog.hpp"

namespace twolane::analyzer {

// Whether `record` has more than one `base` in it. A clause for such a base does not match.
bool is_ambiguous_base(const clang::CXXRecordDecl* record, const clang::CXXRecordDecl* base);

// The id of a pointer or pointer to member, which tells apart all that a clause does.
Id pointer_id(Catalog& catalog, clang::QualType pointer);

// The other pointer types whose clauses take `pointer`. `bases` are those that what it points to converts to.
std::vector<Id> pointer_conversions(Catalog& catalog, clang::QualType pointer,
                                    llvm::ArrayRef<const clang::CXXRecordDecl*> bases);

}  // namespace twolane::analyzer
