// The analysis of a whole index, as twolane-check and the module both make it.
#pragma once

#include "indexer/indexer.hpp"
#include "rules/analysis.hpp"

namespace twolane::analyzer {

// Whether the update leaves out any file of the database.
bool is_partial(const IndexUpdate& update);

// Builds a workspace from the entries that the update selected.
Workspace workspace_of(const IndexUpdate& update);

// The different options that are in force for the selected sources, each with the first source that has them.
std::vector<std::pair<Options, std::string>> options_in_use(const IndexUpdate& update, Configuration& configuration);

// The file's own options if a source has them, and otherwise those of a source that includes it.
const Options& options_that_judge(const std::string& file, const IndexUpdate& update, Configuration& configuration);

// Folders can have different options. A finding is judged by those of its own file. NOLINT has been applied.
Analysis analyse_as_configured(const IndexUpdate& update, Configuration& configuration,
                               LaneMap lane_map = LaneMap::skip);

}  // namespace twolane::analyzer
