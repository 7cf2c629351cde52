#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "link/search.hpp"

namespace twolane::analyzer {

// Finds the functions reachable from some starting points, each by its shortest call chain. It skips what an earlier
// `run` visited, so one object shared by all handlers visits the program once.
class Reach {
 public:
  struct Visit {
    const Escapes::Instance* instance;
    const Escapes::Instance* start;
    const Visit* previous;
    const Call* call;  // in the previous one

    std::vector<Search::Hop> way() const;
  };
  using Filter = llvm::function_ref<bool(const Escapes::Instance& caller, const Escapes::Step& step)>;

  explicit Reach(const Escapes& escapes) : escapes_(escapes) {}

  // Without a filter it follows every call. The visits stay valid as long as this object does.
  std::vector<const Visit*> run(std::span<const Escapes::Instance* const> starts, Filter follows = nullptr);

 private:
  const Escapes& escapes_;
  std::deque<Visit> visits_;
  llvm::DenseSet<const Escapes::Instance*> visited_;
};

}  // namespace twolane::analyzer
