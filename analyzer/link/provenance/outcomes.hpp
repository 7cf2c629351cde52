// Finds the returns of a function that can give the outcome that its caller tests for.
#pragma once

#include <deque>

#include "link/provenance/conditions.hpp"

namespace twolane::analyzer {

// In `if (reserve(seat) == Status::disk_full)`, only the conditions on the way to `return Status::disk_full` decide.
// In `if (!parse(text).ok())`, it is those on the way to the errors, and not what a good result would have held.
class Outcomes {
 public:
  explicit Outcomes(const Provenance& provenance) : provenance_(provenance) {}

  // The paths to those returns. It is empty if the condition is no such test, or if some return is not understood.
  llvm::SmallVector<FrameTerm> paths_for(FrameTerm condition, bool holds);

 private:
  struct Test {
    FrameTerm call;
    std::optional<std::int32_t> code{};  // empty if it asks whether a result holds an error
    bool is_equal = true;
  };

  FrameTerm source_of(FrameTerm value) const;
  std::optional<Test> test_of(FrameTerm condition, bool holds) const;
  bool add_returns(const Test& test, FrameTerm call, int depth);
  bool add_return(const Test& test, FrameTerm value, TermId path, int depth);
  bool names_error(FrameTerm value, int depth = 0) const;

  const Provenance& provenance_;
  std::deque<Frame> frames_;
  llvm::SmallVector<FrameTerm> wanted_;
  llvm::SmallVector<FrameTerm> undecided_;  // returns of a result that may be good or bad
};

}  // namespace twolane::analyzer
