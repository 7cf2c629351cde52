#pragma once

#include "extract/body.hpp"

namespace twolane::analyzer {

// Says which callables, exception pointers and fail policies an expression may evaluate to.
//
// It does not follow the order of statements. A library object, such as a map of handlers, stands for all that was
// ever put into it.
class Values {
 public:
  explicit Values(Catalog& catalog) : catalog_(catalog) {}

  bool can_hold(clang::QualType type);
  // Also checks the derived class, for an object whose method is inherited.
  bool can_hold(const clang::Expr* object) { return can_hold(object->getType()) || can_hold(strip(object)->getType()); }
  bool is_callable(clang::QualType type);
  // Whether it is a standard view that holds a callable, or its iterator. Iterating over it runs the callable.
  bool is_lazy_view(clang::QualType type);

  Value of(const clang::Expr* expr);
  Source of(const clang::FunctionDecl* function);

  // The project functions in the values that were asked for since the last call.
  std::vector<Id> take_named() { return std::exchange(named_, {}); }

  // The slot that an assignment to `target` fills, or 0.
  Id slot_of(const clang::Expr* target);

  // Says what a call of `std::current_exception` or `std::make_exception_ptr` gives.
  void set_exception(const clang::Expr* call, Id function, std::uint32_t clause);

  static llvm::SmallVector<const clang::FunctionDecl*> call_operators(const clang::CXXRecordDecl* record);

 private:
  void add(const clang::Expr* expr, Value& value, int depth);
  void add_variable(const clang::ValueDecl* decl, Value& value, int depth);
  void add_call(const Invocation& call, Value& value, int depth);
  bool unerases(const Invocation& call);
  void add_policy_rule(const clang::FunctionDecl* callee, Value& value);
  bool class_can_hold(const clang::CXXRecordDecl* record);

  Catalog& catalog_;
  std::vector<Id> named_;
  llvm::DenseMap<const clang::CXXRecordDecl*, bool> holders_;
  llvm::DenseMap<const clang::Expr*, Source> exceptions_;
};

// The methods of a class, or else of its bases, with each instantiation of a template.
llvm::SmallVector<const clang::FunctionDecl*> methods_named(const clang::CXXRecordDecl* record,
                                                            clang::DeclarationName name);

// Whether it is `std::rethrow_exception` or a future's `get`, which throw an exception that was stored.
bool throws_stored_exception(const clang::FunctionDecl* function);

// What `std::bind` or `std::async` passes to the parameters of its callable.
llvm::ArrayRef<const clang::Expr*> arguments_for_callable(const Invocation& call);

}  // namespace twolane::analyzer
