#include "extract/data_flow/term_table.hpp"

#include <llvm/ADT/STLExtras.h>

#include <limits>

namespace twolane::analyzer {

TermId TermTable::add(Term term, llvm::ArrayRef<TermId> operands) {
  operands = operands.take_front(std::numeric_limits<std::uint16_t>::max());
  term.first = static_cast<std::uint32_t>(terms_.operands.size());
  term.count = static_cast<std::uint16_t>(operands.size());
  llvm::append_range(terms_.operands, operands);
  terms_.terms.push_back(term);
  links_.push_back({terms_.size()});
  return terms_.size();
}

TermId TermTable::operation(Operator op, llvm::ArrayRef<TermId> operands, unsigned position) {
  return add(
      {.kind = Term::Kind::operation, .position = static_cast<std::uint16_t>(position), .id = static_cast<Id>(op)},
      operands);
}

TermId TermTable::step(Term::Kind kind, llvm::ArrayRef<TermId> operands, unsigned position) {
  using enum Term::Kind;
  const TermId id =
      add({.kind = kind, .position = static_cast<std::uint16_t>(position), .column = step_.column, .line = step_.line},
          operands);
  const bool decides = kind != refused && kind != called;
  links_.back().deciding = decides ? id : deciding_step(operands.front());
  links_.back().enclosing = decides && kind != exited && kind != skipped ? id : enclosing_step(operands.front());
  return id;
}

TermId TermTable::join(llvm::ArrayRef<TermId> operands) {
  llvm::SmallVector<TermId> distinct(operands);
  llvm::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  if (distinct.size() < 2) return distinct.empty() ? 0 : distinct.front();
  return add({.kind = Term::Kind::join}, distinct);
}

void TermTable::close_loop(TermId head, TermId after) {
  terms_.operands[terms_[head].first + 1] = after;
  if (resolved(after) == head) links_[head - 1].same_as = terms_.of(head).front();
}

TermId TermTable::resolved(TermId id) const {
  while (id != 0 && links_[id - 1].same_as != id)
    id = links_[id - 1].same_as;
  return id;
}

TermId TermTable::common_path(TermId left, TermId right) const {
  while (left != right) {
    TermId& later = left > right ? left : right;
    later = terms_.of(later).front();
  }
  return left;
}

void TermTable::move_to(Terms& kept, llvm::ArrayRef<TermId*> roots) {
  std::vector<TermId> numbers(terms_.size() + 1);
  llvm::SmallVector<TermId> pending;
  std::size_t operands = 0;
  const auto need = [&](TermId id) {
    id = resolved(id);
    if (id != 0 && std::exchange(numbers[id], 1) == 0) pending.push_back(id);
  };
  for (const TermId* root : roots)
    need(*root);
  while (!pending.empty()) {
    const auto next = terms_.of(pending.pop_back_val());
    operands += next.size();
    llvm::for_each(next, need);
  }
  TermId count = 0;
  for (TermId& number : numbers)
    number = number == 0 ? 0 : ++count;
  kept.terms.reserve(count);
  kept.operands.reserve(operands);
  for (TermId id = 1; id <= terms_.size(); ++id) {
    if (numbers[id] == 0) continue;
    kept.terms.emplace_back(terms_[id]).first = static_cast<std::uint32_t>(kept.operands.size());
    for (const TermId operand : terms_.of(id))
      kept.operands.push_back(numbers[resolved(operand)]);
  }
  for (TermId* root : roots)
    *root = numbers[resolved(*root)];
}

}  // namespace twolane::analyzer
