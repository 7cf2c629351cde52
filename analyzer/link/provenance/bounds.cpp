// The limits that a value has by the way it was computed: by a mask, a remainder, `std::min`, or a test that caps it.
#include <llvm/ADT/STLExtras.h>

#include "link/provenance/constraints.hpp"

namespace twolane::analyzer {
namespace {

// How many of the conditions before a choice are read.
constexpr int most_steps = 4;
constexpr std::size_t most_counter_terms = 16;

Bounds at_most(Bounds first, Bounds second) {
  return {std::min(first.least, second.least), std::min(first.most, second.most)};
}

Bounds at_least(Bounds first, Bounds second) {
  return {std::max(first.least, second.least), std::max(first.most, second.most)};
}

}  // namespace

Bounds Formulas::bounds_of_arithmetic(const Term& term, llvm::ArrayRef<const Formula*> operands) {
  if (term.position == arithmetic::increment) return {.least = operands[0]->bounds.least};
  if (term.position == arithmetic::mask) {
    const auto* mask = llvm::find_if(operands, [](const Formula* one) { return one->bounds.least >= 0; });
    if (mask != operands.end()) return {0, (*mask)->bounds.most};
  }
  if (term.position != arithmetic::remainder || operands[1]->bounds.least <= 0 ||
      operands[1]->bounds.most == Bounds().most)
    return {};
  const std::int64_t most = operands[1]->bounds.most - 1;
  return {operands[0]->bounds.least >= 0 ? 0 : -most, most};
}

Bounds Formulas::bounds_of_call(std::string_view function, llvm::ArrayRef<const Formula*> operands) {
  if (operands.size() == 2 && function == "std::min") return at_most(operands[0]->bounds, operands[1]->bounds);
  if (operands.size() == 2 && function == "std::max") return at_least(operands[0]->bounds, operands[1]->bounds);
  if (operands.size() == 3 && function == "std::clamp")
    return at_most(at_least(operands[0]->bounds, operands[1]->bounds), operands[2]->bounds);
  return {};
}

// A loop's counter that only grows is never less than its first value.
Bounds Formulas::bounds_of_counter(FrameTerm head) {
  const Terms& terms = head.frame->context->terms();
  llvm::SmallDenseSet<TermId> seen{head.term};
  for (llvm::SmallVector<TermId> pending{terms.of(head.term).back()}; !pending.empty();) {
    const TermId id = pending.pop_back_val();
    if (id == 0 || seen.size() > most_counter_terms) return {};
    if (!seen.insert(id).second) continue;
    const Term& term = terms[id];
    const bool grows = term.is(Operator::arithmetic) && term.position == arithmetic::increment;
    if (!grows && term.kind != Term::Kind::join && term.kind != Term::Kind::chosen) return {};
    llvm::append_range(pending, term.kind == Term::Kind::join ? terms.of(id) : terms.of(id).first(1));
  }
  return {.least = of({head.frame, terms.of(head.term).front()}).bounds.least};
}

// As in `n > 100 ? 100 : n`. Only a choice that has a constant among its values is read.
Bounds Formulas::bounds_of_choice(FrameTerm join) {
  const CallContext& context = *join.frame->context;
  const Terms& terms = context.terms();
  const auto ways = terms.of(join.term);
  if (ways.back() >= join.term) return bounds_of_counter(join);
  const auto is_chosen = [&](TermId way) {
    return way != 0 && way < join.term && terms[way].kind == Term::Kind::chosen;
  };
  const auto is_constant = [&](TermId way) {
    return is_chosen(way) && context.value(terms.of(way)[0]).known == Data::Known::number;
  };
  if (ways.size() > most_steps || llvm::none_of(ways, is_constant)) return {};
  Bounds all{Bounds().most, Bounds().least};
  for (const TermId way : ways) {
    Constraints taken;
    TermId path = is_chosen(way) ? terms.of(way)[1] : 0;
    for (int count = 0; path != 0 && count < most_steps; path = terms.of(path).front(), ++count) {
      if (terms[path].kind <= Term::Kind::exited)
        taken.assume(of({join.frame, terms.of(path)[1]}), terms[path].position != 0);
    }
    const Bounds one = taken.bounds_of(of({join.frame, way}));
    all = {std::min(all.least, one.least), std::max(all.most, one.most)};
  }
  return all;
}

}  // namespace twolane::analyzer
