#pragma once

#include <mutex>

#include "index/linked_index.hpp"

namespace twolane::analyzer {

// Joins a translation unit that has just been parsed to the index of the rest of its program. It keeps indexes in
// memory between calls, notices when they are rewritten, and may be used from several threads.
class Overlay {
 public:
  struct Result {
    Analysis analysis;                   // with an index, only the findings in the unit's functions and in its file
    std::shared_ptr<const Index> index;  // null if the unit was analysed alone
  };

  // The unit's summaries replace those of its file in the index in `directory`. The unit is analysed alone if there is
  // no such index, or if the index does not contain its file.
  Result analyse(const std::shared_ptr<const Unit>& unit, const std::string& directory, const Options& options);

 private:
  struct Cached {
    Id stamp = 0;
    std::shared_ptr<const Index> index;
    std::unique_ptr<LinkedIndex> linked;
  };

  const Cached& load(const std::string& directory);

  std::mutex mutex_;
  std::unordered_map<std::string, Cached> cache_;
};

}  // namespace twolane::analyzer
