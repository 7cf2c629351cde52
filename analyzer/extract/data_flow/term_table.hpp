#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include "model/terms.hpp"

namespace twolane::analyzer {

// Holds the terms of one function while they are being built.
class TermTable {
 public:
  TermId add(Term term, llvm::ArrayRef<TermId> operands = {});
  TermId number(std::int64_t value) { return add({.kind = Term::Kind::number, .id = static_cast<Id>(value)}); }
  TermId operation(Operator op, llvm::ArrayRef<TermId> operands, unsigned position = 0);
  TermId step(Term::Kind kind, llvm::ArrayRef<TermId> operands, unsigned position = 0);
  // The steps from now on get this position.
  void locate_steps(const Term& at) { step_ = at; }
  // The operand itself, if there is only one.
  TermId join(llvm::ArrayRef<TermId> operands);

  // A variable at the head of a loop. `close_loop` says what it is at the end of a round, which may be the same.
  TermId open_loop(TermId before) { return add({.kind = Term::Kind::join}, {before, before}); }
  void close_loop(TermId head, TermId after);

  const Terms& terms() const { return terms_; }
  // The last step of a path that decides whether it is taken; the innermost statement that it is inside of.
  TermId deciding_step(TermId path) const { return path == 0 ? 0 : links_[path - 1].deciding; }
  TermId enclosing_step(TermId path) const { return path == 0 ? 0 : links_[path - 1].enclosing; }
  TermId common_path(TermId left, TermId right) const;

  // Drops the terms that `roots` do not need, and renumbers the roots.
  void move_to(Terms& kept, llvm::ArrayRef<TermId*> roots);

 private:
  struct Links {
    TermId same_as;
    TermId deciding = 0;
    TermId enclosing = 0;
  };

  TermId resolved(TermId id) const;

  Term step_;
  Terms terms_;
  std::vector<Links> links_;
};

}  // namespace twolane::analyzer
