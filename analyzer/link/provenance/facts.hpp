#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "link/library_throws.hpp"
#include "link/provenance/formulas.hpp"

namespace twolane::analyzer {

// The conditions that must hold for one chain of calls to reach a statement.
class Facts {
 public:
  // `frame` and its callers are the chain, and `path` leads to the statement.
  Facts(const Provenance& provenance, const Frame& frame, TermId path);

  // Returns a condition that contradicts the others, or nothing if none is found.
  //
  // A throw on the way only counts if it is a DomainError, or is in a caller, a constructor, a check, or a function
  // whose result the last condition tests. Any other is a finding itself, and must not hide the next. The first
  // `own_frames` are the statement's function and its helpers.
  std::optional<FrameTerm> contradiction(std::size_t own_frames, llvm::function_ref<bool(Id type)> is_domain) const;

  // Whether the conditions have checked a library call's input in a way that prevents it from throwing.
  bool has_checked(LibraryThrow::Refuses what, FrameTerm call);

  // Whether a condition on the path is that a key is missing from a container that it has just been put into.
  bool misses_own_key() const;

 private:
  struct Fact {
    const Formula* formula;
    bool holds;
    FrameTerm step;
  };

  // facts.cpp
  static bool is_named_to_check(std::string_view function);
  void add_earlier_lookups(const Frame& frame, Point before);
  void add_own_results(TermId path);
  bool always_runs(const Frame& callee, TermId path) const;
  bool guards(const Fact& refusal, std::size_t own_frames) const;
  // The facts are credited to `cause`, if it is given, and not to their own steps.
  void add_path(const Frame& frame, TermId path, int depth, FrameTerm cause = {});
  void add(const Formula& formula, bool holds, FrameTerm step, int depth);
  void add_way_to_result(const Formula& test, bool holds, FrameTerm step, int depth);

  // checked_inputs.cpp
  bool repeats_call(FrameTerm call);
  bool checks_too_little(const Formula& container, const Formula& index) const;
  bool is_kept_in_range(const Formula& index) const;
  bool is_filled(TermId value, Id field, int depth) const;
  bool mentions(llvm::function_ref<bool(const Formula&)> wanted) const;

  const Provenance& provenance_;
  const Frame& frame_;
  Formulas formulas_;
  std::vector<Fact> facts_;                    // the nearest first
  std::vector<Fact> alternatives_;             // each says that one of its operands holds, or that one does not
  std::vector<const Formula*> checks_;         // earlier calls that returned, and whose bodies cannot be inspected
  std::size_t own_facts_ = 0;                  // how many of `facts_` come from the last step
  llvm::SmallVector<const Frame*> own_calls_;  // whose results the last step tests
};

}  // namespace twolane::analyzer
