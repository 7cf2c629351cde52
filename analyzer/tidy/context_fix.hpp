#pragma once

#include <clang/AST/Expr.h>

#include "tidy/fixes.hpp"

namespace twolane::analyzer {

// Turns a call of `Bus::send` or `Bus::publish` into the same call on the handler's Context, if one is available.
std::vector<Fix> fixes_for_send(const clang::CallExpr* call, clang::ASTContext& context);

}  // namespace twolane::analyzer
