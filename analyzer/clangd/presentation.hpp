#pragma once

#include "rules/analysis.hpp"

namespace twolane::analyzer {

// An editor underlines only in the open file. A finding in a header is made to show at the last step towards it in
// `file`, and is dropped if there is no such step, or if the header silences it.
std::vector<Finding> shown_in(const std::string& file, std::vector<Finding> findings);

}  // namespace twolane::analyzer
