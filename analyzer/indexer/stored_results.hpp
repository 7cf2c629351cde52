// The analysis of the whole program, kept beside the index for the next process that asks the same: a run with nothing
// changed, or clang-tidy on the next file.
#pragma once

#include "indexer/blind_spots.hpp"

namespace twolane::analyzer {

struct StoredResults {
  Id question = 0;  // stands for the running program, the index, and the settings of the folders of `configured`
  std::vector<std::string> configured;
  Analysis analysis;  // with no lane map
  std::vector<BlindSpot> blind_spots;

  static auto fields(auto& s) { return std::tie(s.question, s.configured, s.analysis, s.blind_spots); }
};

// All entries of the index must be selected.
StoredResults results_for(const IndexUpdate& update, Configuration& configuration);

}  // namespace twolane::analyzer
