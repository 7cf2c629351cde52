#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "extract/body.hpp"

namespace twolane::analyzer {

// Collects the text of exceptions. It is given the function's statements in order, so its answers hold for the current
// statement. Baselines identify a finding by the narrow text, so that must not change between versions.
class Wording {
 public:
  explicit Wording(Catalog& catalog) : catalog_(catalog) {}

  void advance(const clang::Stmt* stmt);

  // The literals and enumerators that go into `expr`, through local variables.
  ThrowText of(const clang::Expr* expr) const;
  // Whether a parameter or the function's object goes into it.
  bool names_parameter(const clang::Expr* expr) const;

 private:
  // Calls `visit` for each write that it reads. `is_exact` is as for `ThrowText::exact`.
  std::string text_of(const clang::Expr* expr, bool is_exact, llvm::function_ref<void(const clang::Expr*)> visit) const;

  Catalog& catalog_;
  llvm::SmallPtrSet<const clang::Expr*, 4> thrown_;  // the writes that have gone into an exception
  llvm::DenseMap<const clang::ValueDecl*, llvm::SmallVector<const clang::Expr*, 2>> writes_;
  llvm::DenseMap<const clang::ValueDecl*, llvm::SmallVector<const clang::Expr*, 2>> member_writes_;
};

}  // namespace twolane::analyzer
