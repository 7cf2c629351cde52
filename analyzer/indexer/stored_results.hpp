// Caches the analysis of the whole program beside the index. It is reused by a run with nothing changed, and by
// clang-tidy on the next file.
#pragma once

#include "indexer/blind_spots.hpp"

namespace twolane::analyzer {

struct StoredResults {
  Id question = 0;  // the cache key: this executable, the index, and the settings for the files in `configured`
  std::vector<std::string> configured;
  Analysis analysis;  // with no lane map
  std::vector<BlindSpot> blind_spots;

  static auto fields(auto& s) { return std::tie(s.question, s.configured, s.analysis, s.blind_spots); }
};

// All entries of the index must be selected.
StoredResults results_for(const IndexUpdate& update, Configuration& configuration);

}  // namespace twolane::analyzer
