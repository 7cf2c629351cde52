// clang-tidy is started once for each file. The first process analyses the whole program, and leaves what it found
// beside the index for the others.
#pragma once

#include "indexer/blind_spots.hpp"

namespace twolane::analyzer {

struct SharedResults {
  Id question = 0;  // stands for the index, and for the settings of the folders of `configured`
  std::vector<std::string> configured;
  std::vector<Finding> findings;
  std::vector<BlindSpot> blind_spots;

  static auto fields(auto& s) { return std::tie(s.question, s.configured, s.findings, s.blind_spots); }
};

SharedResults results_for(const IndexUpdate& update, Configuration& configuration);

}  // namespace twolane::analyzer
