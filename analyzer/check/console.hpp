// The messages that twolane-check prints on standard error.
#pragma once

#include "check/reports.hpp"

namespace twolane::analyzer {

void say(const std::string& text);

// "1 file", "2 files".
std::string counted(std::size_t count, const std::string& noun);

// Shows each file as its parse begins, if standard error is a terminal.
IndexUpdate update_with_progress(const Database& database, Configuration& configuration, IndexRequest request,
                                 bool quiet);

void tell_failures(const std::vector<ParseFailure>& failures, Configuration& configuration);

// Names the project's folders that the build uses and that are taken for libraries, since that guess may be wrong.
void tell_libraries(const SourceTree& tree, const Index& index, const std::string& root);

// Prints the ambiguous duplicate definitions and the blind spots, and how to accept each blind spot that fails the run.
void tell_limits(const Report& report, bool quiet);

}  // namespace twolane::analyzer
