#pragma once

#include "link/bindings.hpp"
#include "link/kept_exceptions.hpp"
#include "link/library_throws.hpp"

namespace twolane::analyzer {

// Placeholder types for what unseen code might throw: a DomainError, and anything else.
inline constexpr Id unseen_domain_error = 1;
inline constexpr Id unseen_exception = 2;

// Computes which exception types can escape each function.
//
// A node is a function's body, a try block, or what a catch clause caught. Only types are propagated, so a node's set
// stays small however many throws it can reach. `Search` later finds the individual throws. No recursion is used.
class Escapes {
 public:
  using NodeId = std::uint32_t;
  static constexpr NodeId no_node = ~NodeId{0};

  // A function, as it behaves for one kind of caller.
  struct Instance {
    const Function* function = nullptr;
    Environment environment = 0;
    NodeId current_exception = no_node;  // what a `throw;` outside its own catch clauses throws
    // A throw helper has an instance for each call, by which its throws are judged.
    const Instance* caller = nullptr;
    const Call* call = nullptr;
    NodeId body = no_node;

    NodeId block(std::uint32_t index) const { return body + index; }
    NodeId caught(std::uint32_t clause) const { return body + static_cast<NodeId>(function->blocks.size()) + clause; }
  };

  // A throw, or else a call to code that cannot be seen.
  struct Raise {
    const Instance* instance = nullptr;
    const Throw* site = nullptr;
    const Call* unseen = nullptr;
    Id type = 0;
    bool is_lost = false;  // no file is missing, but what the call runs could not be traced
  };

  // A call, and one of the functions that it runs.
  struct Step {
    const Call* call;
    const Instance* callee;
  };

  // What a middleware's `next` runs.
  struct Continuation {
    std::vector<const Instance*> inner;
    bool is_called = false;
  };

  struct Edge {
    NodeId from = no_node;
    const Call* call = nullptr;  // null for the way out of a try block
  };

  struct Node {
    const Instance* instance = nullptr;
    std::uint32_t block = 0;      // not 0 for a try block, whose clauses decide where an exception goes
    bool is_transparent = false;  // a try block whose clauses let everything pass
    std::vector<Raise> raises;
    std::vector<Step> steps;  // only for a body
    llvm::SmallVector<Edge, 1> in;
    llvm::SmallVector<NodeId, 2> out;
    llvm::SmallVector<Id, 2> types;  // sorted
  };

  Escapes(const Program& program, Bindings& bindings, LibraryThrows& library_throws);

  const Instance& instantiate(const Function& function, Environment environment);
  // Follows the calls of all that was instantiated, and propagates. It may be called again after more.
  void solve();

  // Reading a node makes a slice grow by all that the node's function may run.
  const Node& node(NodeId id) const;
  // The types that escape an instance. In a slice, only types from the functions that it decides are guaranteed.
  std::span<const Id> types_leaving(const Instance& instance) const { return nodes_[instance.body].types; }
  bool carries(NodeId id, Id type) const;
  // Where an exception of `type` goes from a try block.
  NodeId route(NodeId block, Id type) const;
  bool catches(Id clause_type, Id thrown) const;

  // Everything that an instance calls, whether or not an exception can propagate back.
  std::span<const Step> steps(const Instance& caller) const { return nodes_[caller.body].steps; }
  const KeptExceptions& kept_exceptions() const { return kept_; }

  // The value to bind a middleware's `next` to.
  Target add_continuation(std::vector<const Instance*> inner);
  const Continuation& continuation(const Target& next) const { return continuations_[next.id]; }

  // The functions that `caller` was seen to call.
  std::span<const Id> callees(Id caller) const { return entries_of(callees_, caller); }

 private:
  friend class Search;

  void find_rethrowers();
  const Instance& instantiate(Instance wanted);
  void expand(const Instance& instance);
  void expand_call(const Instance& instance, const Call& call);
  void expand_indirect_call(const Instance& instance, const Call& call);
  bool rethrow_kept(const Instance& instance, const Call& call, const Target& exception);
  void expand_coroutine_clause(const Instance& instance, std::uint32_t clause);
  void add_step(const Instance& caller, const Call& call, const Instance& callee);
  bool follow(const Instance& caller, const Call& call, Id callee, Environment captured);
  void connect(NodeId from, NodeId to, const Call* call);
  void raise(NodeId at, const Raise& raise);
  void raise_unseen(const Instance& instance, const Call& call, bool is_lost = false);
  void raise_doubt(const Instance& instance, const Call& call);
  void add_type(NodeId at, Id type);

  const Program& program_;
  Bindings& bindings_;
  LibraryThrows& library_throws_;
  KeptExceptions kept_;
  std::size_t budget_;
  std::vector<Continuation> continuations_;
  std::deque<Instance> instances_;
  llvm::DenseMap<Id, const Instance*> interned_;
  std::size_t expanded_ = 0;
  std::deque<Node> nodes_;
  std::vector<std::pair<NodeId, Id>> unpropagated_;
  std::unordered_set<Id> rethrowers_;
  llvm::DenseMap<Id, llvm::SmallVector<Id, 2>> callees_;
};

}  // namespace twolane::analyzer
