#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "link/slice.hpp"

namespace twolane::analyzer {

// The places in a function where a finding can stand.
void for_each_place(const Function& function, llvm::function_ref<void(const Location&)> visit);

// Whether a function throws its caller's current exception again.
bool rethrows_for_caller(const Function& function);

// What each dependency brings with it, as far as that cannot be read from one summary: callers, readers and writers.
// It ignores which program a function is in and how it is called, so it errs towards too much, which is harmless. For
// the same reason it need not forget what a unit said before it was replaced.
class Dependencies {
 public:
  // Remembers what all members say. The workspace must outlive it.
  explicit Dependencies(const Workspace& workspace);

  // Adds what a unit that has joined the workspace since says, in place of the last such unit.
  void set_newcomer(const Unit& unit);

  void for_each(Dependency dependency, llvm::function_ref<void(Dependency)> visit) const;

 private:
  struct Edge {
    Id key;
    Dependency to;
    std::uint32_t previous;  // of the same key; 0 for none
  };

  void add(Dependency from, Dependency to);
  void add(const Type& type);
  void add(const Function& function);
  void add_calls(const Function& function);
  void add_findings(const Function& function);
  void add_value(const Value& value, Id slot, Id function);
  void add_flow(Id from, Id to);
  void add_override(Id method, const Function& overrider);

  const Workspace& workspace_;
  std::vector<Edge> edges_;
  llvm::DenseMap<Id, std::uint32_t> latest_;
  llvm::DenseMap<Id, llvm::SmallVector<Id, 1>> overridden_;
  std::size_t lasting_edges_ = 0;
};

}  // namespace twolane::analyzer
