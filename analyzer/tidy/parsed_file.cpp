#include "tidy/parsed_file.hpp"

#include <algorithm>

#include "indexer/blind_spots.hpp"
#include "rules/sources.hpp"

namespace twolane::analyzer {
namespace {

std::vector<Notice> limits_of_one_file(const Analysis& analysis, const Options& options) {
  std::vector<Notice> notices;
  const std::string advice = "no compile_commands.json lists this file; " + std::string(database_advice);
  if (const auto call = std::ranges::find_if(analysis.unseen, lacks_code); call != analysis.unseen.end()) {
    notices.push_back({Notice::Kind::unseen_code, "a handler calls code that cannot be seen from its file (" +
                                                      (call->callee.empty() ? "" : "'" + call->callee + "', ") +
                                                      call->position.file + ":" + std::to_string(call->position.line) +
                                                      "), and " + advice});
  }
  if (options.report_unheard && options.is_on(Check::unheard_rejection)) {
    notices.push_back(
        {Notice::Kind::needs_whole_program, "twolane-unheard-rejection cannot work on one file, and " + advice});
  }
  return notices;
}

}  // namespace

bool belongs_to(const Finding& finding, const Unit& unit) {
  const auto holds_it = [&](const auto& function) { return function->id == finding.function; };
  return finding.position.file == unit.file ||
         (std::ranges::count(unit.files, finding.position.file) != 0 && std::ranges::any_of(unit.functions, holds_it));
}

FileFindings findings_in(const ParsedFile& file, Overlay& overlay) {
  Overlay::Result joined = overlay.analyse(file.unit, file.directory, file.options);
  FileFindings result{{}, {}, joined.index};
  if (file.directory.empty()) result.notices = limits_of_one_file(joined.analysis, file.options);
  Sources sources;
  sources.assume(file.unit->file, file.text);
  for (Finding& finding : joined.analysis.findings) {
    // The host handles a NOLINT on the finding's own line, because the buffer may not be saved.
    const auto is_silenced = [&](const Position& other) { return sources.silences(other, finding.check); };
    if (belongs_to(finding, *file.unit) && std::ranges::none_of(finding.also_at, is_silenced)) {
      result.findings.push_back(std::move(finding));
    }
  }
  return result;
}

}  // namespace twolane::analyzer
