#pragma once

#include <limits>

#include "link/provenance/conditions.hpp"
#include "link/provenance/kept_members.hpp"

namespace twolane::analyzer {

struct Bounds {
  std::int64_t least = std::numeric_limits<std::int64_t>::min();
  std::int64_t most = std::numeric_limits<std::int64_t>::max();
};

// A value as an expression over a handler's parameters, so that it compares equal across functions. Arguments are
// substituted for parameters, and getters and constructors are inlined.
struct Formula {
  enum class Kind : std::uint8_t {
    opaque,
    number,     // `id` is the value
    field,      // {object}
    operation,  // `id` is an Operator
    call,       // `id` is a Symbol
    size,       // {container}
    contains,   // {container, key}
    either,     // {values}: where branches meet
    filled,     // {container before, key}: after the key was put in
  };
  Kind kind = Kind::opaque;
  Id id = 0;
  llvm::SmallVector<const Formula*, 2> operands;
  bool is_whole = true;  // of a comparison: of integers
  Id key = 0;            // equal for equal values
  FrameTerm call{};      // of a call of a project function
  Bounds bounds{};

  bool is(Operator op) const { return kind == Kind::operation && id == static_cast<Id>(op); }
  bool is_comparison() const { return kind == Kind::operation && analyzer::is_comparison(static_cast<Operator>(id)); }
};

class Formulas {
 public:
  explicit Formulas(const Provenance& provenance) : provenance_(provenance), kept_(provenance) {}

  const Formula& of(FrameTerm at);
  // The frame in which a call of `at.frame` runs, or null if it may run several functions.
  const Frame* enter(FrameTerm at);
  // The calls whose results have been looked into, in that order.
  llvm::ArrayRef<const Frame*> returned() const { return returned_; }

 private:
  // bounds.cpp
  static Bounds bounds_of_arithmetic(const Term& term, llvm::ArrayRef<const Formula*> operands);
  static Bounds bounds_of_call(std::string_view function, llvm::ArrayRef<const Formula*> operands);
  Bounds bounds_of_counter(FrameTerm head);
  Bounds bounds_of_choice(FrameTerm join);

  // formulas.cpp
  bool only_asks(FrameTerm call) const;
  const Formula& build(FrameTerm at);
  const Formula* inserted_key(FrameTerm call);
  const Formula* was_absent(FrameTerm at);
  const Formula& project_call(FrameTerm at);
  const Formula& library(FrameTerm at);
  const Formula& comparison(FrameTerm at);
  const Formula& changed(FrameTerm at);
  const Formula* member(FrameTerm object, Id field);
  const Formula* find_member(FrameTerm object, Id field);
  std::optional<FrameTerm> source_of(FrameTerm at) const;
  Formula& make(Formula::Kind kind, Id id, llvm::ArrayRef<const Formula*> operands = {});
  const Formula& opaque(FrameTerm at) { return make(Formula::Kind::opaque, combine(at.frame->identity, at.term)); }
  llvm::SmallVector<const Formula*, 2> operands_of(FrameTerm at);

  const Provenance& provenance_;
  KeptMembers kept_;
  llvm::SmallVector<const Frame*> returned_;
  std::deque<Formula> formulas_;
  std::deque<Frame> frames_;
  llvm::DenseMap<Id, const Formula*> known_;  // null while it is being built
  int depth_ = 0;
};

}  // namespace twolane::analyzer
