#pragma once

#include "check/command_line.hpp"
#include "check/reports.hpp"

namespace twolane::analyzer {

// Updates the index for the files that the command line selects, and analyses them.
class Survey {
 public:
  Survey(const CommandLine& line, const Database& database, Configuration& configuration);

  const IndexUpdate& update() const { return update_; }
  // Returns a report that has no analysis yet.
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
