#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "link/slice.hpp"

namespace twolane::analyzer {

// Visits each location in a function where a finding can be reported.
void for_each_place(const Function& function, llvm::function_ref<void(const Location&)> visit);

// Whether a function throws its caller's current exception again.
bool rethrows_for_caller(const Function& function);

// Records the dependencies that one summary alone does not show: callers, readers and writers. It ignores which program
// a function is in and how it is called, so it over-approximates, which is harmless. For the same reason it can keep
// the dependencies of a unit that has been replaced.
class Dependencies {
 public:
  // Records the dependencies of all members. The workspace must outlive this object.
  explicit Dependencies(const Workspace& workspace);

  // Adds the dependencies of a unit that joined the workspace later, replacing those from the previous call.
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
