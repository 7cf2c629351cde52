#pragma once

#include <limits>
#include <map>

#include "link/provenance/formulas.hpp"

namespace twolane::analyzer {

// The range that remains possible for each value, and the possible orderings of each pair of values.
class Constraints {
 public:
  // Returns false if no value remains possible. A disjunction of several conditions is ignored.
  bool assume(const Formula& formula, bool holds);
  // The same for `left op right`, which compares integers.
  bool assume(const Formula& left, Operator op, const Formula& right);
  static bool exclude_each_other(const Formula& first, bool first_holds, const Formula& second, bool second_holds);
  Bounds bounds_of(const Formula& value) const;

 private:
  // The bounds are doubled, so that a floating-point value between two integers can be represented.
  struct Range {
    std::int64_t low = std::numeric_limits<std::int64_t>::min();
    std::int64_t high = std::numeric_limits<std::int64_t>::max();
    llvm::SmallVector<std::int64_t, 2> excluded;
  };

  bool compare(const Formula& left, unsigned outcomes, const Formula& right, bool is_whole);
  bool bound(const Formula& subject, unsigned outcomes, std::int64_t constant, bool is_whole);

  std::map<Id, Range> ranges_;
  std::map<std::pair<Id, Id>, unsigned> orders_;
};

}  // namespace twolane::analyzer
