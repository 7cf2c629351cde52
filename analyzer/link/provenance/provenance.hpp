#pragma once

#include <llvm/ADT/UniqueVector.h>

#include <deque>

#include "link/escapes.hpp"
#include "link/provenance/meanings.hpp"
#include "link/provenance/member_sets.hpp"

namespace twolane::analyzer {

// An instance of a function, with what is known of its operands and so of each of its terms.
struct CallContext {
  struct Callee {
    const Call* call;
    const Escapes::Instance* instance;  // null if nothing is seen to run
    CallContext* context = nullptr;
    std::uint32_t given = 0;   // a hash of the operands that the context was chosen for
    bool is_excluded = false;  // an override that the object's class does not have
  };
  struct Caller {
    CallContext* context;
    const Call* call;

    bool operator==(const Caller&) const = default;
  };
  // What tells it from the other contexts of its instance.
  enum class Detail : std::uint8_t { dead, nothing, sender, origins, constants };

  const Escapes::Instance* instance = nullptr;
  std::vector<Data> inputs{};  // by position
  std::vector<Data> values{};
  std::vector<Callee> callees{};           // in the order of their terms
  llvm::SmallVector<Caller, 1> callers{};  // the first is the nearest to a handler
  std::uint32_t depth = 0;                 // how many callers with conditions lie between it and a handler
  bool is_entry = false;
  bool is_dead = false;    // it stands for the calls whose conditions are constant and false
  bool is_shared = false;  // by calls whose operands have different origins
  bool does_io = false;
  bool runs_unseen = false;
  bool rests_on_outside = false;  // code that the slice leaves out may show that it is never called

  const Function& function() const { return *instance->function; }
  const Terms& terms() const { return function().terms; }
  Data value(TermId id) const { return id == 0 ? Data::of(origin::own) : values[id - 1]; }
  bool is_pure() const { return !does_io && !runs_unseen; }
  std::span<const Callee> callees_of(TermId call) const;

  // The solver's working state.
  Id key = 0;
  TermId next_term = 1;
  std::uint32_t next_callee = 0;
  Detail detail = Detail::nothing;
  bool is_stale = true;  // its inputs or its callees' results have grown since it was last started
  bool is_on_stack = false;
  bool has_changed = false;
  bool must_repeat = false;
  bool was_solved = false;
  bool is_queued = false;
  bool is_reached = false;
};

// Where each value of a program comes from, for each distinct way in which its function is called from a handler.
//
// Contexts are solved from the handlers down, on a stack of their own, and again whenever a callee's result grows.
// Values only grow, and a function has a limited number of contexts, so this ends.
class Provenance {
 public:
  Provenance(const Program& program, const Escapes& escapes)
      : program_(program), escapes_(escapes), meanings_(program.workspace()) {}

  // `message_type` is 0 where the runtime does not say which parameter is the message.
  void add_entry(const Escapes::Instance& instance, Id message_type);
  void solve();
  bool is_solved() const { return !reached_.empty(); }

  const CallContext& entry(const Escapes::Instance& instance) const { return *entries_.lookup(&instance); }
  std::span<const CallContext* const> contexts(const Function& function) const {
    return entries_of(reached_, &function);
  }

  // The term that a call gives to the callee at `position`. Empty if a library stands between the two, which may give
  // it any of its own operands.
  std::optional<TermId> operand_for(const CallContext& caller, const Call& call, const Function& callee,
                                    std::size_t position) const;
  // The one context that a call runs, or null.
  const CallContext* only_callee(const CallContext& caller, TermId call) const;

  // Whether a test replaces the callee with a fake, whose result says nothing about the real function.
  bool is_faked(const Call& call) const { return call.callee != 0 && program_.is_faked(call.callee); }
  bool is_outside(const Call& call) const { return !program_.slice().holds(call); }

  // Has the next slice hold what the call runs.
  void ask_for(const Call& call) const { program_.slice().ask(Dependency::Kind::itself, call); }

  // The number of the polymorphic class with this name that `function` constructs, or 0.
  std::int32_t class_number(const Function& function, std::string_view name) const;

  Meaning meaning(Id symbol) const { return meanings_.of(symbol); }
  MemberSets& members() const { return members_; }
  // To be called with all origins that a finding depends on, so that a slice can grow until it decides them.
  void rely_on(OriginSet origins) const;

 private:
  // Of an instance's contexts.
  struct Counts {
    std::uint32_t kept = 0;
    std::uint32_t dropped = 0;
  };

  // handler_inputs.cpp
  std::vector<Data> handler_inputs(const Function& handler, Id message_type) const;

  // contexts.cpp
  static std::uint32_t hash_of_operands(const CallContext& caller, const Call& call);
  CallContext& context_for(CallContext& caller, const CallContext::Callee& callee);
  CallContext& context_with(const CallContext::Callee& callee, std::span<const Data> inputs, bool is_dead);
  Id key_of(const CallContext::Callee& callee, std::span<const Data> inputs, CallContext::Detail detail) const;
  void connect(CallContext& caller, CallContext::Callee& callee, CallContext& target);

  // depths.cpp
  void measure_depths(std::span<CallContext* const> reached) const;

  // provenance.cpp
  CallContext& make(const Escapes::Instance& instance, std::vector<Data> inputs);
  bool is_excluded(const CallContext& caller, const CallContext::Callee& callee) const;
  void start(CallContext& context);
  bool advance(CallContext& context);
  void finish(CallContext& context);
  void enqueue(CallContext& context);
  void link_reached();

  const Program& program_;
  const Escapes& escapes_;
  mutable Meanings meanings_;
  mutable MemberSets members_;
  std::deque<CallContext> contexts_;
  llvm::DenseMap<Id, CallContext*> interned_;
  llvm::SmallVector<CallContext*> unused_;
  llvm::DenseMap<const Escapes::Instance*, Counts> counts_;
  llvm::DenseMap<const Escapes::Instance*, CallContext*> entries_;
  std::vector<CallContext*> roots_;
  std::vector<CallContext*> stack_;
  std::deque<CallContext*> queue_;
  llvm::DenseMap<const Function*, llvm::SmallVector<const CallContext*, 1>> reached_;
  mutable llvm::UniqueVector<Id> classes_;
  mutable std::vector<const Call*> calls_outside_;
};

// The value of one term, from those of its operands and callees.
Data evaluate(const Provenance& provenance, CallContext& context, TermId id);

}  // namespace twolane::analyzer
