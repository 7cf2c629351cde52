#pragma once

#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>

#include "extract/catalog.hpp"

namespace twolane::analyzer {

// Removes what does not change an expression's value: parentheses, casts, temporaries, default arguments, std::move.
const clang::Expr* strip(const clang::Expr* expr);

// The variable or field that an expression names, or null.
const clang::ValueDecl* named_variable(const clang::Expr* expr);

// Visits a subtree in source order for as long as `visit` returns true. Bodies of lambdas are left out.
void scan(const clang::Stmt* root, llvm::function_ref<bool(const clang::Stmt*)> visit);

// A common representation of function calls, member calls, overloaded operators and constructions.
struct Invocation {
  const clang::Expr* expr = nullptr;
  const clang::FunctionDecl* callee = nullptr;  // null for a call through a pointer
  const clang::Expr* object = nullptr;
  llvm::ArrayRef<const clang::Expr*> arguments;

  explicit operator bool() const { return expr != nullptr; }
};
Invocation invocation_of(const clang::Stmt* stmt);

// The statements of one function that are evaluated when it runs, flattened in source order.
class Body {
 public:
  static constexpr int no_parent = -1;
  struct Node {
    const clang::Stmt* stmt;
    int parent;
    Place place;
  };
  struct Block {
    std::uint32_t parent;
    int node;
  };
  struct Clause {
    std::uint32_t block;
    const clang::CXXCatchStmt* stmt;
    bool is_of_coroutine;  // the implicit clause around a coroutine's body
  };

  // `decl` is a function, or a global with an initialiser.
  explicit Body(const clang::Decl* decl);

  const std::vector<Node>& nodes() const { return nodes_; }
  const Node& node(int index) const { return nodes_[static_cast<std::size_t>(index)]; }
  int size() const { return static_cast<int>(nodes_.size()); }
  const std::vector<Block>& blocks() const { return blocks_; }
  const std::vector<Clause>& clauses() const { return clauses_; }
  // The function-try-block of a constructor or destructor, whose clauses always throw again; or 0.
  std::uint32_t rethrowing_block() const { return rethrowing_block_; }

  // Whether a local pointer, plain or smart, is only ever read in the whole of the function that declares it.
  bool is_never_changed(const clang::VarDecl* variable) const;

 private:
  void expand(int index, std::vector<Node>& children);
  void expand_coroutine(const clang::CoroutineBodyStmt* coroutine, int index, std::vector<Node>& children);
  void expand_try(const clang::CXXTryStmt* attempt, int index, std::vector<Node>& children);
  void add_initializers(int parent, Place place, std::vector<Node>& children) const;

  const clang::Decl* decl_;
  std::vector<Node> nodes_;
  std::vector<Block> blocks_;
  std::vector<Clause> clauses_;
  std::uint32_t rethrowing_block_ = 0;
  const clang::CXXTryStmt* coroutine_try_ = nullptr;
};

}  // namespace twolane::analyzer
