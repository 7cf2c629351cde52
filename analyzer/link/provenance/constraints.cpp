#include "link/provenance/constraints.hpp"

#include <llvm/ADT/STLExtras.h>

namespace twolane::analyzer {
namespace {

constexpr std::int64_t largest_bound = std::int64_t{1} << 60U;

constexpr auto is_less = static_cast<unsigned>(Operator::less);
constexpr auto is_equal = static_cast<unsigned>(Operator::equal);
constexpr auto is_greater = static_cast<unsigned>(Operator::greater);

bool is_small(std::int64_t number) { return number >= -largest_bound && number <= largest_bound; }

unsigned mirrored(unsigned outcomes) { return (outcomes & is_equal) | ((outcomes & is_less) << 2U) | (outcomes >> 2U); }

}  // namespace

bool Constraints::assume(const Formula& formula, bool holds) {
  if (formula.is(Operator::negation)) return assume(*formula.operands[0], !holds);
  if (formula.is(Operator::all) || formula.is(Operator::any)) {
    return formula.is(Operator::all) != holds ||
           llvm::all_of(formula.operands, [&](const Formula* part) { return assume(*part, holds); });
  }
  if (!formula.is_comparison()) return bound(formula, holds ? is_less | is_greater : is_equal, 0, true);
  const unsigned outcomes = holds ? static_cast<unsigned>(formula.id) : ~static_cast<unsigned>(formula.id) & 7U;
  return compare(*formula.operands[0], outcomes, *formula.operands[1], formula.is_whole);
}

bool Constraints::assume(const Formula& left, Operator op, const Formula& right) {
  return compare(left, static_cast<unsigned>(op), right, true);
}

bool Constraints::exclude_each_other(const Formula& first, bool first_holds, const Formula& second, bool second_holds) {
  Constraints both;
  return !both.assume(first, first_holds) || !both.assume(second, second_holds);
}

Bounds Constraints::bounds_of(const Formula& value) const {
  const auto found = ranges_.find(value.key);
  if (found == ranges_.end()) return value.bounds;
  // Halving rounds outwards, since the value may be a fraction.
  const auto [low, high, excluded] = found->second;
  return {low == Range().low ? value.bounds.least : std::max(value.bounds.least, low >> 1),
          high == Range().high ? value.bounds.most : std::min(value.bounds.most, (high + 1) >> 1)};
}

bool Constraints::compare(const Formula& left, unsigned outcomes, const Formula& right, bool is_whole) {
  if (right.kind == Formula::Kind::number) return bound(left, outcomes, static_cast<std::int64_t>(right.id), is_whole);
  if (left.kind == Formula::Kind::number)
    return bound(right, mirrored(outcomes), static_cast<std::int64_t>(left.id), is_whole);
  if (left.key == right.key) return true;
  unsigned& left_possible = orders_.try_emplace(std::minmax(left.key, right.key), 7U).first->second;
  left_possible &= left.key < right.key ? outcomes : mirrored(outcomes);
  return left_possible != 0;
}

bool Constraints::bound(const Formula& subject, unsigned outcomes, std::int64_t constant, bool is_whole) {
  using Kind = Formula::Kind;
  if (subject.kind == Kind::number) {
    const auto number = static_cast<std::int64_t>(subject.id);
    return (outcomes & (number == constant               ? is_equal
                        : std::min(number, constant) < 0 ? is_less | is_greater
                        : number < constant              ? is_less
                                                         : is_greater)) != 0;
  }
  // A negative constant may stand for a large unsigned one, as `npos` does.
  if (!is_small(constant) || (constant < 0 && subject.kind == Kind::size)) return true;
  Range& range = ranges_[subject.key];
  // A value that is never negative may be unsigned, and then a negative constant stands for a large one.
  if (constant >= 0 || subject.bounds.least < 0) {
    if (is_small(subject.bounds.least)) range.low = std::max(range.low, 2 * subject.bounds.least);
    if (is_small(subject.bounds.most)) range.high = std::min(range.high, 2 * subject.bounds.most);
  }
  const std::int64_t at = 2 * constant;
  const std::int64_t gap = (outcomes & is_equal) != 0 ? 0 : is_whole ? 2 : 1;
  if ((outcomes & is_less) == 0) range.low = std::max(range.low, at + gap);
  if ((outcomes & is_greater) == 0) range.high = std::min(range.high, at - gap);
  if (gap != 0) range.excluded.push_back(at);
  while (is_whole && range.low < range.high && llvm::is_contained(range.excluded, range.low))
    range.low += 2;
  return range.low < range.high || (range.low == range.high && !llvm::is_contained(range.excluded, range.low));
}

}  // namespace twolane::analyzer
