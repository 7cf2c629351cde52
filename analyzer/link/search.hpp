#pragma once

#include "link/provenance/provenance.hpp"

namespace twolane::analyzer {

// Finds the throws from which a type reaches a node, each by its shortest call chain. It skips what an earlier `run`
// visited, so a search shared by all handlers visits the program once.
class Search {
 public:
  struct Hit {
    const Escapes::Raise* raise;
    std::size_t step;
    const CallContext* context;  // of the raise; null if the search does not go by contexts
  };
  struct Hop {
    const Escapes::Instance* caller;
    const Call* call;
    const Escapes::Instance* callee;
  };

  explicit Search(const Escapes& escapes) : escapes_(escapes) {}

  // Tells the ways of calling a function apart, so that a throw is found once for each.
  Search(const Escapes& escapes, const Provenance& provenance) : escapes_(escapes), provenance_(&provenance) {}

  std::vector<Hit> run(Escapes::NodeId start, Id type, const CallContext* context = nullptr);
  // From the start down to the function that throws.
  std::vector<Hop> way_to(const Hit& hit) const;

 private:
  struct Step {
    Escapes::NodeId node;
    std::size_t previous;
    const Call* call;
    const CallContext* context;
  };

  void follow(const Escapes::Edge& edge, std::size_t from, Id type);
  void visit(const Step& step, Id type);

  const Escapes& escapes_;
  const Provenance* provenance_ = nullptr;
  std::vector<Step> steps_;
  llvm::DenseSet<Id> visited_;
};

}  // namespace twolane::analyzer
