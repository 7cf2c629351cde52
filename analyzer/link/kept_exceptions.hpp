#pragma once

#include "link/program.hpp"

namespace twolane::analyzer {

// Whether a function stores, or passes on, a pointer to the exception that its caller is handling.
bool takes_callers_exception(const Function& function);

// What `std::current_exception()` gives outside a catch clause: the exception that some caller is handling.
class KeptExceptions {
 public:
  struct Catcher {
    const Function* function;
    std::uint32_t clause;
  };

  explicit KeptExceptions(const Program& program);

  // Whether the function, or one that it calls, takes a pointer to its caller's exception.
  bool keeps(Id function) const { return keepers_.contains(function); }

  // The clauses from which such a function can be called.
  std::vector<Catcher> catchers(Id function) const;

 private:
  // Visits the function and those that call it from outside a clause, and gives the clauses that call any of them.
  std::vector<Catcher> climb(Id function, llvm::DenseSet<Id>& visited) const;

  llvm::DenseMap<Id, llvm::SmallVector<Catcher, 1>> callers_;  // `clause` is 0 for a call outside any
  llvm::DenseMap<Id, llvm::SmallVector<Id, 1>> overridden_;
  llvm::DenseSet<Id> keepers_;
};

}  // namespace twolane::analyzer
