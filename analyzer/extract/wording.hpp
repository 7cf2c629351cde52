#pragma once

#include "extract/body.hpp"

namespace twolane::analyzer {

// Collects the text of exceptions. It is given the function's statements in order, so its answers hold for the current
// statement. Baselines identify a finding by this text, so it must not change between versions.
class Wording {
 public:
  explicit Wording(Catalog& catalog) : catalog_(catalog) {}

  void advance(const clang::Stmt* stmt);

  // The literals and enumerators that go into `expr`, through local variables.
  ThrowText of(const clang::Expr* expr) const;
  // Whether a parameter or the function's object goes into it.
  bool names_parameter(const clang::Expr* expr) const;

 private:
  Catalog& catalog_;
  llvm::DenseMap<const clang::ValueDecl*, llvm::SmallVector<const clang::Expr*, 2>> writes_;
  llvm::DenseMap<const clang::ValueDecl*, llvm::SmallVector<const clang::Expr*, 2>> member_writes_;
};

}  // namespace twolane::analyzer
