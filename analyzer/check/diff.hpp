#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace twolane::analyzer {

struct ChangedLines {
  std::string error;
  // The lines that are added or changed, by the canonical path of their file.
  std::map<std::string, std::set<std::uint32_t>> lines;
  std::set<std::string> new_files;  // git does not know them yet
};

// `source` is a unified diff's file, "-" for standard input, or a git revision from which the working tree has
// branched off. If it is empty, a diff is read from standard input where that is redirected, and else HEAD is taken.
ChangedLines changed_lines(const std::string& source);

}  // namespace twolane::analyzer
