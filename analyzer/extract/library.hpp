#pragma once

#include <unordered_map>

#include "extract/values.hpp"

namespace twolane::analyzer {

// The project code that runs before a library function returns. Library code gets no summaries of its own: a call to
// `std::make_unique<Order>` is recorded as a call to Order's constructor.
class Library {
 public:
  struct Reach {
    llvm::SmallVector<const clang::FunctionDecl*, 2> callees;
    // Set where there is no body to read, since an implicit constructor may then not even be declared.
    const clang::CXXRecordDecl* constructed = nullptr;
    bool runs_callables = false;  // it may call the function pointers and std::functions it was given
    bool walks_views = false;     // it may call those of a view, even if it keeps its other arguments for later
  };

  Library(Catalog& catalog, Values& values) : catalog_(catalog), values_(values) {}

  Reach reach(const Invocation& call);

 private:
  struct Step {
    Reach direct;
    llvm::SmallVector<const clang::FunctionDecl*, 4> next;
  };

  const Step& step(const clang::FunctionDecl* function);
  void add_callee(const clang::FunctionDecl* callee, Step& step);
  void add_formatters(const clang::FunctionDecl* function, Step& step);
  bool can_enter(const clang::FunctionDecl* function);
  bool involves_project(const clang::Decl* decl);
  bool involves_project(clang::QualType type);
  bool probably_runs_callables(const clang::FunctionDecl* function);
  void guess_construction(const Invocation& call, Reach& reach);

  Catalog& catalog_;
  Values& values_;
  std::unordered_map<const clang::FunctionDecl*, Step> steps_;
  llvm::DenseMap<const clang::FunctionDecl*, Reach> reaches_;
  llvm::DenseMap<const clang::Decl*, bool> involved_;
};

// Whether a library function hands its arguments to a constructor.
bool forwards_to_constructor(const clang::FunctionDecl* function);

}  // namespace twolane::analyzer
