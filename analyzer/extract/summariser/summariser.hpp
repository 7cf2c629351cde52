#pragma once

#include "extract/data_flow/data_flow.hpp"
#include "extract/extract.hpp"
#include "extract/guards.hpp"
#include "extract/library.hpp"
#include "extract/runtime_api.hpp"
#include "extract/wording.hpp"

namespace twolane::analyzer {

// What the functions of one translation unit share while they are summarised.
struct UnitScope {
  UnitScope(clang::ASTContext& context, const SourceTree& tree, Extraction& result)
      : extraction(result),
        catalog(context, tree, result.unit),
        symbols(catalog, result.unit),
        values(catalog),
        library(catalog, values),
        api(catalog, values) {}

  Extraction& extraction;
  Catalog catalog;
  Symbols symbols;
  Values values;
  Library library;
  RuntimeApi api;
  // Lambdas that are returned or kept in a global, and so may be subscribed where this unit cannot see.
  llvm::DenseSet<const clang::CXXRecordDecl*> exported_lambdas;
};

// Makes the summary of one function, in one pass over its statements.
class Summariser {
 public:
  // `decl` is a function's definition, or a global with an initialiser.
  Summariser(const clang::Decl* decl, UnitScope& scope);

  Function run();

 private:
  // summariser.cpp
  void describe_declaration();
  void describe_inherited(const clang::FunctionDecl* function);
  void describe_try_blocks();
  void describe_exception_pointers();
  void describe_initializers();
  void describe_member_destruction();

  // statements.cpp
  void visit(const clang::Stmt* stmt);
  void visit_lambda(const clang::LambdaExpr* lambda);
  void visit_reference(const clang::DeclRefExpr* reference);
  void visit_local(const clang::VarDecl* variable);
  void visit_aggregate(clang::QualType type, llvm::ArrayRef<clang::Expr*> initializers);

  // project_calls.cpp
  void visit_call(const Invocation& call);
  void visit_project_call(const Invocation& call);
  const clang::CXXRecordDecl* dispatch(const Invocation& call, const clang::FunctionDecl*& callee) const;

  // foreign_calls.cpp
  void visit_foreign_call(const Invocation& call);
  void visit_runtime_call(const Invocation& call);
  void add_stored_exception(const Invocation& call, const clang::Expr* holder);
  void add_posted_work(const Invocation& call);
  void note_library_call(const Invocation& call);
  void visit_library_call(const Invocation& call);
  void visit_third_party_call(const Invocation& call, const Value& callables);
  void add_overrides_given_to(const Invocation& call);
  void add_handed_over(const Invocation& call, Value callables);
  void add_doubtful_call(const Invocation& call, Value callables);
  void add_reached_call(const Invocation& call, const clang::FunctionDecl* callee, const Value& callables);

  // stores.cpp
  void add_flow(Id slot, Value value);
  bool refers_to_holder(clang::QualType type);
  void note_out_arguments(const Invocation& call);
  void note_stores(const Invocation& call);
  void note_copies(const Invocation& call);
  void note_returned(const clang::Expr* result);

  // clauses.cpp
  void describe_work();
  std::vector<int> work_nodes(std::size_t limit);
  bool is_work(int node);
  Handling handling_in(const Body::Clause& clause);

  // throw_helpers.cpp
  bool never_returns() const;
  void destroy_temporary(const clang::CXXBindTemporaryExpr* temporary);
  bool is_throw_helper() const;
  void note_throw_of(const clang::Expr* what);
  void describe_helper_call(const Invocation& call, const clang::FunctionDecl* callee, Call& entry);
  bool ends_branch() const;

  // entries.cpp
  Place place() const;
  Point point() const;
  Argument argument(const clang::Expr* expr);
  Call& add_call(const clang::ValueDecl* code, clang::SourceLocation at);
  void make_virtual(Call& call, const clang::CXXRecordDecl* receiver);
  void add_indirect_call(const Invocation& call, Value target, llvm::ArrayRef<const clang::Expr*> arguments,
                         bool runs_project_code);
  void add_rethrow(Location location, Place where);
  Circumstances circumstances(const clang::Expr* site, const clang::Expr* wording);
  void add_throw(const clang::Expr* site, const clang::Expr* object);
  void add_flow(Id slot, const clang::Expr* expr);
  void add_reference(const clang::FunctionDecl* function);
  void add_construction(const clang::FunctionDecl* constructor);
  void add_construction(const clang::CXXRecordDecl* record);
  void destroy(clang::QualType type, clang::SourceLocation at, DataFlow::Destroyed object = nullptr);

  const clang::Decl* decl_;
  const clang::FunctionDecl* function_;
  UnitScope& scope_;
  Catalog& catalog_;
  Values& values_;
  const Body body_;
  DataFlow flow_;
  Wording wording_;
  const Guards guards_;
  Function summary_;
  int node_ = Body::no_parent;
  bool always_throws_its_text_ = false;
  llvm::DenseMap<const clang::Expr*, std::uint32_t> captured_throws_;
};

}  // namespace twolane::analyzer
