#pragma once

#include "link/dependencies.hpp"

namespace twolane::analyzer {

// Grows a slice, in time that depends on the slice and not on the workspace. It knows nothing of the checks.
class Slicer {
 public:
  Slicer(const Workspace& workspace, const Dependencies& dependencies, const std::vector<Dependency>& wanted);

  const Slice& slice() const { return slice_; }
  // Adds the dependencies that the analysis asked for. Returns false if there were none.
  bool grow();

 private:
  void want(Dependency dependency);
  void close();
  void meet(Dependency::Kind kind, const Function& function);
  void trace_into(const Definition& definition);
  bool clashes(Id function) const;

  const Workspace& workspace_;
  const Dependencies& dependencies_;
  Slice slice_;
  llvm::SmallVector<Dependency> pending_;
  int rounds_ = 0;
};

}  // namespace twolane::analyzer
