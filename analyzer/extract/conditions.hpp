// The forms of condition that change where and how a throw is reported.
#pragma once

#include "extract/body.hpp"

namespace twolane::analyzer {

// `x` of `x == constant`, or null.
const clang::Expr* matched_subject(const clang::Expr* condition);

// `p` of `p`, `!p`, `p.has_value()` or `p == nullptr`, or null.
const clang::ParmVarDecl* sole_parameter(const clang::Expr* condition);

}  // namespace twolane::analyzer
