#pragma once

#include "index/overlay.hpp"
#include "tidy/notice.hpp"

namespace twolane::analyzer {

// A file as it was just parsed. It outlives the AST, so that an editor can ask again when the index changes.
struct ParsedFile {
  std::shared_ptr<const Unit> unit;
  std::string text;       // of the unit's file, which may not be saved
  std::string directory;  // of its compilation database and index; empty if it has none
  Options options;
};

struct FileFindings {
  std::vector<Finding> findings;
  std::vector<Notice> notices;
  std::shared_ptr<const Index> index;  // null if the file was analysed alone
};

// Joins the file to its index, if there is one, and gives the findings that lie in it or in its headers.
FileFindings findings_in(const ParsedFile& file, Overlay& overlay);

// Whether the finding is in the unit's file, or in a function that the unit has from a header.
bool belongs_to(const Finding& finding, const Unit& unit);

inline constexpr std::string_view database_advice =
    "configure with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, so that the other files can be found";

}  // namespace twolane::analyzer
