#pragma once

#include "index/index.hpp"
#include "link/dependencies.hpp"
#include "rules/analysis.hpp"

namespace twolane::analyzer {

// An index with the tables that the analyses of its files share, so that each links only a slice of it.
class LinkedIndex {
 public:
  explicit LinkedIndex(std::shared_ptr<const Index> index);

  const Index& index() const { return *index_; }
  // The entry that is made from `file`, or else one that includes it.
  const IndexEntry* entry_for(const std::string& file) const;

  // Returns the findings in the unit's functions and in its file. The index must have an entry for that file.
  std::vector<Finding> findings_in(const std::shared_ptr<const Unit>& unit, const Options& options);

 private:
  void lay_over(const std::shared_ptr<const Unit>& unit);

  std::shared_ptr<const Index> index_;
  Workspace workspace_;  // a member for each entry, and one more for a file that is only included
  Dependencies dependencies_;
};

}  // namespace twolane::analyzer
