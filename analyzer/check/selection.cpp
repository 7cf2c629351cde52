#include "check/selection.hpp"

#include <llvm/Support/Path.h>

#include <algorithm>

#include "model/paths.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

Selection::Selection(const CommandLine& line) : places_(line.places) {
  if (!line.diff) return;
  changes_ = changed_lines(*line.diff);
  error_ = changes_->error;
}

bool Selection::has_empty_diff() const {
  return changes_ && changes_->new_files.empty() &&
         std::ranges::all_of(changes_->files, [](const auto& file) { return file.second.empty(); });
}

std::uint32_t Selection::last_line(const Position& start) {
  return texts_.try_emplace(start.file, start.file).first->second.end_of_expression(start).line;
}

bool Selection::holds(const Finding& finding) {
  // A subscription's expression includes its whole handler, which is not part of the finding.
  const bool is_one_line = finding.check == Check::missing_on_error || finding.check == Check::unheard_rejection;
  const auto any_part = [&](const std::string& file, const auto& touches) {
    return std::ranges::any_of(std::array{&finding.position, &finding.guard}, [&](const Position* start) {
      return start->line != 0 && start->file == file &&
             touches(start->line, is_one_line ? start->line : last_line(*start));
    });
  };
  const std::string& file = finding.position.file;
  const auto is_there = [&](const PlaceArgument& place) {
    if (place.line == 0) return lies_in(file, place.path);
    return any_part(place.path, [&](auto first, auto last) { return first <= place.line && place.line <= last; });
  };
  if (!places_.empty() && std::ranges::none_of(places_, is_there)) return false;
  if (!changes_ || changes_->new_files.contains(file)) return true;
  // A new call can create a finding in code that has not changed.
  const auto is_new = [&](const Note& note) {
    const auto changed = changes_->files.find(note.position.file);
    return changes_->new_files.contains(note.position.file) ||
           (changed != changes_->files.end() && changed->second.added.contains(note.position.line));
  };
  if (std::ranges::any_of(finding.notes, is_new)) return true;
  return std::ranges::any_of(changes_->files, [&](const auto& changed) {
    return any_part(changed.first, [&](auto first, auto last) { return changed.second.touch(first, last); });
  });
}

std::set<std::string> Selection::changed_sources_outside(const Database& database) const {
  if (!changes_) return {};
  std::set<std::string> files = changes_->new_files;
  for (const auto& [file, lines] : changes_->files)
    files.insert(file);
  std::erase_if(files, [&](const std::string& file) {
    const auto is_there = [&](const PlaceArgument& place) { return lies_in(file, place.path); };
    // A build directory that git does not ignore contains CMake's probe sources. Passing `is_system` also leaves out
    // files that may be generated or belong to a library.
    return !is_one_of(llvm::sys::path::extension(file), ".cpp|.cc|.cxx|.c++|.C") || database.files.contains(file) ||
           file.find("/CMakeFiles/") != std::string::npos || !database.tree->is_own(file, true) ||
           (!places_.empty() && std::ranges::none_of(places_, is_there));
  });
  return files;
}

std::vector<BlindSpot> Selection::blind_spots(const Database& database, const IndexUpdate& update,
                                              Configuration& configuration) const {
  std::set<std::string> wanted = changed_sources_outside(database);
  for (const PlaceArgument& place : places_)
    wanted.insert(place.path);
  if (wanted.empty()) return {};
  const Index& index = *update.index;
  std::set<std::string> known(index.left_out.begin(), index.left_out.end());
  for (const ParseFailure& failure : update.failures)
    known.insert(failure.file);
  llvm::DenseSet<const Input*> seen;
  for (const IndexEntry* entry : update.selected) {
    for (const auto& input : entry->inputs) {
      if (seen.insert(input.get()).second) known.insert(canonical_path(input->path));
    }
  }
  const auto is_excluded = exclusion_test(index.settings.excludes, index.directory);
  std::vector<BlindSpot> spots;
  for (const std::string& path : wanted) {
    const auto is_there = [&](const std::string& file) { return lies_in(file, path); };
    if (known.contains(path) || is_excluded(path) || std::ranges::any_of(known, is_there)) continue;
    spots.push_back({Blindness::unseen_code, path + " is not among the analysed files, and none includes it", path,
                     configuration.for_file(path).allows(Blindness::unseen_code)});
  }
  return spots;
}

}  // namespace twolane::analyzer
