// What twolane-check says on standard error.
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

// The twins and the blind spots, and for those of the latter that fail the run, how to accept them.
void tell_limits(const Report& report, bool quiet);

}  // namespace twolane::analyzer
