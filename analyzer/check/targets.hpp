// A compilation database does not say what a target links, so --target works it out from what its files name.
#pragma once

#include "indexer/indexer.hpp"

namespace twolane::analyzer {

// Reduces an update of all files to the entries and parse failures of `targets` and their libraries.
// A library counts if it is one of `targets`, if it defines what they use, or if they load plugins.
IndexUpdate narrowed_to(IndexUpdate all, const std::vector<std::string>& targets);

}  // namespace twolane::analyzer
