#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>

#include "extract/body.hpp"
#include "extract/data_flow/symbols.hpp"
#include "extract/data_flow/term_table.hpp"

namespace twolane::analyzer {

// Turns one function into terms, in one pass over its statements. It keeps the current value of each variable, and the
// path of conditions that leads to the current statement.
//
// A pointer, a reference, an iterator and a container all stand for the objects behind them.
class DataFlow {
 public:
  // `decl` is a function's definition, or a global with an initialiser.
  DataFlow(const clang::Decl* decl, const Body& body, Catalog& catalog, Symbols& symbols);

  // Returns the term and the path of a node of the body.
  Point point(int node) const { return node_points_[static_cast<std::size_t>(node)]; }
  // The call of the destructor of a local variable, or of the temporary that an expression makes.
  using Destroyed = llvm::PointerUnion<const clang::VarDecl*, const clang::Expr*>;
  Point destruction(Destroyed object) const { return destructions_.lookup(object); }
  bool is_library_call(TermId term) const { return term != 0 && table_.terms()[term].kind == Term::Kind::library; }
  // Gives the summary the terms that its calls and throws need.
  void move_to(Function& summary);

 private:
  using Variable = const clang::ValueDecl*;  // null for the function's object
  using Changes = llvm::SmallMapVector<Variable, TermId, 4>;

  struct State {
    TermId value = 0;
    TermId declared_in = 0;  // the enclosing step
  };
  struct Exit {
    enum class Kind { returns, breaks, continues };
    Kind kind;
    TermId path;
  };
  // A saved state that `undo` can restore.
  struct Mark {
    std::size_t trail;
    std::size_t history;
    std::size_t exits;
    TermId path;
  };
  // One side of an `if`, after it has been read and undone.
  struct Arm {
    Changes values;
    TermId start;
    TermId end;
    bool has_ended;
    bool has_exits;
  };
  struct Switch {
    const clang::SwitchStmt* stmt;
    TermId subject;
    Mark mark;
    TermId last_case = 0;
  };
  enum class Write { replaces, updates };

  // data_flow.cpp
  void read_function(const clang::FunctionDecl* function);
  void read_initializers();
  void leave(TermId result);
  Term located(Term term, clang::SourceLocation at);
  TermId flattened(const clang::Stmt* root);

  // variables.cpp
  bool is_captured(Variable variable) const;
  Id capture_symbol(Variable variable);
  State& state(Variable variable);
  TermId read(Variable variable);
  TermId read_this();
  void set(Variable variable, TermId value);
  void write(Variable variable, TermId value, Write how);
  void write_this(TermId value);
  void assign(const clang::Expr* target, TermId value, Write how);
  void assign_through_call(const Invocation& call, TermId value, Write how);
  TermId current(const clang::Expr* expr);
  TermId field(TermId object, Id symbol, clang::SourceLocation at);
  TermId conditional(TermId value, const clang::Expr* target);
  Mark mark() const { return {trail_.size(), history_.size(), exits_.size(), path_}; }
  Changes undo(const Mark& to);
  void forget_order(const Mark& since);

  // aliases.cpp
  void note_aliases(const clang::Expr* holder, const clang::Expr* value);
  void note_aliases(Variable holder, const clang::Expr* value);
  void add_alias(Variable holder, const clang::Expr* target);
  void fill_addresses(const clang::Expr* argument, llvm::ArrayRef<TermId> operands);
  void write_through(Variable holder, TermId value);

  // control.cpp
  void run(const clang::Stmt* stmt);
  void run_statement(const clang::Stmt* stmt);
  void declare(const clang::VarDecl* variable, TermId initial);
  void run_if(const clang::IfStmt* choice);
  void fork(TermId condition, llvm::function_ref<void()> then, llvm::function_ref<void()> otherwise);
  Arm arm(TermId condition, bool holds, llvm::function_ref<void()> read);
  TermId unchanged(Variable variable, TermId condition, const Arm& arm);
  void repeat_steps(TermId start, TermId end);
  void pass_exits(const Mark& since);
  bool take_exits(const Mark& since, Exit::Kind kind);
  void run_switch(const clang::SwitchStmt* choice);
  void run_case(const clang::SwitchCase* label);
  TermId matches(const clang::SwitchCase* label);
  TermId range_of(const clang::CXXForRangeStmt* loop);
  unsigned loops_over(TermId range) const;
  void run_loop(const clang::Stmt* loop, const clang::Expr* condition, const clang::Stmt* body,
                const clang::Expr* increment);
  void note_where_loop_ended(llvm::ArrayRef<Variable> cursors, const Mark& before, TermId test);
  void run_try(const clang::CXXTryStmt* attempt);
  void run_label(const clang::LabelStmt* label);

  // destructors.cpp
  void run_block(const clang::CompoundStmt* block);
  void note_temporary(const clang::Expr* made, TermId value);
  void destroy_temporaries();

  // expressions.cpp
  TermId value(const clang::Expr* expr);
  TermId compute(const clang::Expr* expr);
  TermId constant(const clang::Expr* expr);
  TermId named_by_macro(TermId number, clang::SourceLocation at);
  unsigned position_of(const clang::BinaryOperator* expr, TermId right) const;
  TermId calculate(const clang::Expr* expr, llvm::ArrayRef<TermId> operands, unsigned position);
  TermId reference(const clang::DeclRefExpr* expr);
  TermId member(const clang::MemberExpr* expr, TermId object);
  TermId unary(const clang::UnaryOperator* expr);
  TermId binary(const clang::BinaryOperator* expr);
  TermId compare(clang::BinaryOperatorKind relation, const clang::Expr* left, const clang::Expr* right);
  TermId presence(TermId subject, clang::QualType type);
  TermId ternary(const clang::AbstractConditionalOperator* expr);
  TermId aggregate(clang::QualType type, llvm::ArrayRef<clang::Expr*> initializers);
  TermId closure(const clang::LambdaExpr* lambda, bool only_references);

  // invocations.cpp
  TermId counted_call(TermId argument);
  TermId invoke(const Invocation& call);
  std::optional<TermId> as_builtin(const Invocation& call, llvm::ArrayRef<TermId> operands);
  bool may_change(const Invocation& call, unsigned position);
  void write_outputs(const Invocation& call, TermId term, llvm::ArrayRef<TermId> operands);
  void write_query_results(const Invocation& call);
  void write_captures(const clang::LambdaExpr* lambda, TermId closure_after);

  const clang::Decl* decl_;
  const Body& body_;
  Catalog& catalog_;
  Symbols& symbols_;
  const Id file_;
  bool is_lambda_ = false;
  TermTable table_;
  llvm::DenseMap<const clang::Stmt*, Point> points_;
  std::vector<Point> node_points_;
  llvm::DenseMap<const clang::Expr*, TermId> results_;
  llvm::DenseMap<Destroyed, Point> destructions_;
  llvm::SmallMapVector<const clang::Expr*, Point, 2> temporaries_;  // of the current full expression

  llvm::DenseMap<Variable, State> states_;
  std::vector<std::pair<Variable, TermId>> trail_;    // each write that still holds, with the value before it
  std::vector<std::pair<Variable, TermId>> history_;  // each write, with the value after it
  llvm::DenseMap<Variable, llvm::SmallVector<const clang::Expr*, 2>> aliases_;  // what each may point into
  llvm::SmallPtrSet<Variable, 4> written_through_;                              // by the current write
  TermId path_ = 0;
  bool has_ended_ = false;  // the current statement cannot be reached from the previous one
  bool is_loop_increment_ = false;
  int depth_ = 0;
  std::vector<Exit> exits_;
  std::vector<Switch> switches_;
  llvm::DenseMap<const clang::LabelDecl*, llvm::SmallVector<TermId>> gotos_;
  std::vector<TermId> calls_;
  std::vector<TermId> third_party_calls_;

  std::vector<std::pair<Variable, TermId>> parameters_;  // by position
  std::vector<llvm::SmallVector<TermId, 2>> outputs_;    // the same
  std::vector<TermId> returned_;
  std::optional<TermId> exit_;
};

// The lambda that an expression is, wraps, or names through a local variable; or null.
const clang::LambdaExpr* lambda_in(const clang::Expr* expr);

// The destructor of a project class or of an array of one, if it may throw. Otherwise null.
const clang::CXXDestructorDecl* throwing_destructor(Catalog& catalog, clang::QualType type);

// Whether it is an iterator that adds to a container, as `std::back_inserter` makes. It stands for that container.
inline bool is_inserter(clang::QualType type) { return simple_name(class_of(type)).ends_with("insert_iterator"); }

inline bool is_smart_pointer(clang::QualType type) {
  return !type->isPointerType() && Symbols::shape_of(type) == Symbol::Shape::pointer;
}

// Expressions and statements nest no deeper than this before they are read without regard to their order.
inline constexpr int deepest_nesting = 200;

}  // namespace twolane::analyzer
