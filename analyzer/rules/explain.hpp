#pragma once

#include "rules/analysis.hpp"

namespace twolane::analyzer {

// Why one throw was or was not flagged.
struct Explanation {
  Position position;
  std::string text;
  std::vector<Note> notes;
};

// One for each throw on the line, be it written, a throw helper's call or a library call. Empty if there is none.
// `file` is a canonical path.
std::vector<Explanation> explain(const Workspace& workspace, const Options& options, const std::string& file,
                                 std::uint32_t line);

// The summaries of the functions that `names` matches, as lines of text. Empty if it matches none.
std::vector<std::string> dump_summaries(const Workspace& workspace, const NameList& names);

}  // namespace twolane::analyzer
