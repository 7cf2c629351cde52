#pragma once

#include "check/command_line.hpp"
#include "check/reports.hpp"

namespace twolane::analyzer {

// The files that the command line asks for, brought up to date in the index, and their analysis.
class Survey {
 public:
  Survey(const CommandLine& line, const Database& database, Configuration& configuration);

  const IndexUpdate& update() const { return update_; }
  // With no analysis in it.
  Report blank_report() const;
  Report report();

 private:
  // Parses the other targets' files too.
  const IndexUpdate& everything();
  void add_unheard_rejections(std::vector<Finding>& findings);

  const CommandLine& line_;
  const Database& database_;
  Configuration& configuration_;
  IndexUpdate update_;
  std::optional<IndexUpdate> everything_;
};

}  // namespace twolane::analyzer
