#include "check/selection.hpp"

#include <algorithm>

#include "model/paths.hpp"

namespace twolane::analyzer {

Selection::Selection(const CommandLine& line) : places_(line.places) {
  if (!line.diff) return;
  changes_ = changed_lines(*line.diff);
  error_ = changes_->error;
}

bool Selection::holds(const Finding& finding) const {
  const Position& at = finding.position;
  const auto is_there = [&](const PlaceArgument& place) {
    return lies_in(at.file, place.path) && (place.line == 0 || place.line == at.line);
  };
  if (!places_.empty() && std::ranges::none_of(places_, is_there)) return false;
  if (!changes_ || changes_->new_files.contains(at.file)) return true;
  const auto lines = changes_->lines.find(at.file);
  return lines != changes_->lines.end() && lines->second.contains(at.line);
}

std::vector<BlindSpot> Selection::blind_spots(const IndexUpdate& update, Configuration& configuration) const {
  if (places_.empty()) return {};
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
  for (const PlaceArgument& place : places_) {
    const auto is_there = [&](const std::string& file) { return lies_in(file, place.path); };
    if (known.contains(place.path) || is_excluded(place.path) || std::ranges::any_of(known, is_there)) continue;
    spots.push_back({Blindness::unseen_code, place.path + " is not among the analysed files, and none includes it",
                     place.path, configuration.for_file(place.path).allows(Blindness::unseen_code)});
  }
  return spots;
}

}  // namespace twolane::analyzer
