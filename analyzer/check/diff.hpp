#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace twolane::analyzer {

// Lines are numbered as in the new file.
struct FileChanges {
  std::set<std::uint32_t> added;          // or changed
  std::set<std::uint32_t> after_removal;  // each of these lines follows deleted lines

  bool empty() const { return added.empty() && after_removal.empty(); }
  bool touch(std::uint32_t first, std::uint32_t last) const {
    return added.lower_bound(first) != added.upper_bound(last) ||
           after_removal.upper_bound(first) != after_removal.upper_bound(last);
  }
};

struct ChangedLines {
  std::string error;
  std::map<std::string, FileChanges> files;  // by canonical path
  std::set<std::string> new_files;           // not yet tracked by git
};

// `source` is a unified diff's file, "-" for standard input, or a git revision from which the working tree has
// branched off. If it is empty, a diff is read from standard input where that is redirected, and else HEAD is taken.
ChangedLines changed_lines(const std::string& source);

}  // namespace twolane::analyzer
