#pragma once

#include "rules/analysis.hpp"

namespace twolane::analyzer {

// An editor underlines only in the open file. A finding in a header is shown at the last call in `file` that leads to
// it. It is dropped if there is no such call, or if the header suppresses it.
std::vector<Finding> shown_in(const std::string& file, std::vector<Finding> findings);

}  // namespace twolane::analyzer
