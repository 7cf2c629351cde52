#pragma once

#include "link/escapes.hpp"

namespace twolane::analyzer {

// Finds the throws behind a type at a node, each by its shortest way. It does not go again where an earlier `run`
// went, so a search shared by all handlers visits the program once.
class Search {
 public:
  struct Hit {
    const Escapes::Raise* raise;
    std::size_t step;
  };
  struct Hop {
    const Escapes::Instance* caller;
    const Call* call;
    const Escapes::Instance* callee;
  };

  explicit Search(const Escapes& escapes) : escapes_(escapes) {}

  std::vector<Hit> run(Escapes::NodeId start, Id type);
  // From the start down to the function that throws.
  std::vector<Hop> way_to(const Hit& hit) const;

 private:
  struct Step {
    Escapes::NodeId node;
    std::size_t previous;
    const Call* call;
  };

  const Escapes& escapes_;
  std::vector<Step> steps_;
  llvm::DenseSet<Id> visited_;
};

}  // namespace twolane::analyzer
