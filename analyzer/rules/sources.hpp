#pragma once

#include <map>

#include "rules/analysis.hpp"

namespace twolane::analyzer {

// The text of source files, read once, for excerpts and for NOLINT comments.
class Sources {
 public:
  // Uses `text` as the file's contents, for example for an unsaved buffer.
  void assume(const std::string& path, std::string_view text);

  // Empty if the file or the line is not there.
  std::string_view line(const Position& position);

  // Follows clang-tidy's rules for NOLINT, NOLINTNEXTLINE and NOLINTBEGIN ... NOLINTEND.
  bool silences(const Position& position, Check check);
  bool silences(const Finding& finding);

 private:
  struct File {
    std::vector<std::string> lines;
    std::vector<std::size_t> lines_with_directives;
  };

  const File& file(const std::string& path);

  std::map<std::string, File> files_;
};

// Makes text safe for a terminal: control characters and bytes that are not UTF-8 become visible escapes.
std::string printable(std::string_view text);

}  // namespace twolane::analyzer
