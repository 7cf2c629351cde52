#pragma once

#include "indexer/blind_spots.hpp"
#include "rules/explain.hpp"
#include "rules/sources.hpp"

namespace twolane::analyzer {

struct Report {
  Analysis analysis;
  std::vector<ParseFailure> failures;
  std::vector<BlindSpot> blind_spots;
  std::string root;    // paths below it are shown relative to it
  std::string manual;  // the folder that holds the checks' pages

  bool is_complete() const;
  std::string where(const Position& position) const;
};

// Prints the findings in a compiler's format.
std::string text_report(const Report& report, Sources& sources, bool in_colour);
std::string explanation_report(const Report& report, const std::vector<Explanation>& explanations, Sources& sources);
std::string json_report(const Report& report);
std::string sarif_report(const Report& report, Sources& sources);

std::string lane_table(const Report& report);
std::string lane_diagram(const Report& report);

}  // namespace twolane::analyzer
