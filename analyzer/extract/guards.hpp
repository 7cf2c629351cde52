#pragma once

#include "extract/conditions.hpp"

namespace twolane::analyzer {

// Finds the condition that guards a statement: its enclosing branch, or an earlier exit that was not taken.
class Guards {
 public:
  Guards(Catalog& catalog, const Body& body) : catalog_(catalog), body_(body) {}

  Guard leading_to(int node) const;
  Guard when(const clang::Expr* condition) const;

 private:
  std::optional<Guard> nearest(int parent, const clang::Stmt* child) const;
  std::optional<Guard> after_siblings(int block, const clang::Stmt* child) const;
  std::optional<Guard> after(const clang::Stmt* sibling) const;
  Guard in_case(const clang::SwitchStmt* choice, const clang::SwitchCase* label) const;
  Guard otherwise(const clang::Expr* subject, clang::SourceLocation location, bool is_exhausted) const;
  Guard describe(const clang::Expr* condition) const;

  Catalog& catalog_;
  const Body& body_;
};

}  // namespace twolane::analyzer
