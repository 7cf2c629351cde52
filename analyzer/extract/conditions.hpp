// The forms of condition that change where and how a throw is reported.
#pragma once

#include "extract/body.hpp"

namespace twolane::analyzer {

// `x` of `x == constant`, or null.
const clang::Expr* matched_subject(const clang::Expr* condition);

// Whether the class is named as one that holds a value or an error. False for null.
bool is_result(const clang::CXXRecordDecl* record);

// `p` of `p`, `!p`, `p.has_value()`, `p == nullptr` or any test of a result such as `!p.ok()`; or null.
const clang::ParmVarDecl* sole_parameter(const clang::Expr* condition);

}  // namespace twolane::analyzer
