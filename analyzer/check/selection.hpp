#pragma once

#include "check/command_line.hpp"
#include "check/diff.hpp"
#include "indexer/blind_spots.hpp"

namespace twolane::analyzer {

// The files and lines to report on. The analysis is of the whole program all the same.
class Selection {
 public:
  explicit Selection(const CommandLine& line);

  const std::string& error() const { return error_; }
  bool holds(const Finding& finding) const;

  // For each file that was asked for by name and is in nothing that was analysed.
  std::vector<BlindSpot> blind_spots(const IndexUpdate& update, Configuration& configuration) const;

 private:
  std::string error_;
  std::vector<PlaceArgument> places_;
  std::optional<ChangedLines> changes_;
};

}  // namespace twolane::analyzer
