#pragma once

#include "check/command_line.hpp"
#include "check/diff.hpp"
#include "check/source_text.hpp"
#include "indexer/blind_spots.hpp"

namespace twolane::analyzer {

// The files and lines to report on. The whole program is still analysed.
class Selection {
 public:
  explicit Selection(const CommandLine& line);

  const std::string& error() const { return error_; }
  bool has_empty_diff() const;
  // A finding lies on all the lines of its expression and of its guard.
  bool holds(const Finding& finding);

  // Returns a blind spot for each file that was named, or is a source in the diff, but was not analysed.
  std::vector<BlindSpot> blind_spots(const Database& database, const IndexUpdate& update,
                                     Configuration& configuration) const;

 private:
  std::uint32_t last_line(const Position& start);
  std::set<std::string> changed_sources_outside(const Database& database) const;

  std::string error_;
  std::vector<PlaceArgument> places_;
  std::optional<ChangedLines> changes_;
  std::map<std::string, SourceText> texts_;
};

}  // namespace twolane::analyzer
