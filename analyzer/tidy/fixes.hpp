#pragma once

#include <clang/Basic/Diagnostic.h>

#include "extract/extract.hpp"
#include "rules/analysis.hpp"
#include "tidy/fix_kind.hpp"

namespace clang {
class Preprocessor;
}

namespace twolane::analyzer {

struct Fix {
  std::string title;
  std::vector<clang::FixItHint> edits;
  FixKind kind = FixKind::other;
};

// The alternative fixes for a finding, of which the user picks one. `expression` is the throw or the call, or null.
// Code inside a macro's body or a throw helper gets none, since an edit there would change every other use.
std::vector<Fix> fixes_for(const Finding& finding, const clang::Expr* expression, clang::ASTContext& context,
                           const clang::Preprocessor& preprocessor);

}  // namespace twolane::analyzer
