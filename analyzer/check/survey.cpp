#include "check/survey.hpp"

#include <llvm/Support/FileSystem.h>

#include <algorithm>

#include "check/console.hpp"
#include "check/targets.hpp"
#include "indexer/stored_results.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

// Code scanning wants paths relative to the repository. Of nested repositories, the project's is the innermost that
// holds the most sources, and the others are its submodules.
std::string repository_of(const Database& database) {
  const std::string& build = database.directory;
  const bool builds_in_source = stamp_of(build + "/.git") != 0;
  std::map<std::string, std::size_t> sources;
  for (const std::string& file : database.files) {
    if (!builds_in_source && lies_in(file, build)) continue;
    for (const std::string& above : folders_above(file))
      ++sources[above];
  }
  std::string root = canonical_path(".");
  std::size_t most = 0;
  for (const auto& [directory, held] : sources) {
    if (held < most || stamp_of(directory + "/.git") == 0) continue;
    most = held;
    root = directory;
  }
  return root;
}

std::string manual_folder() {
  return canonical_path(parent_directory(llvm::sys::fs::getMainExecutable("", nullptr)) + "/" TWOLANE_MANUAL_FROM_BIN);
}

}  // namespace

Survey::Survey(const CommandLine& line, const Database& database, Configuration& configuration)
    : line_(line), database_(database), configuration_(configuration) {
  IndexRequest request = line.request;
  for (const std::string& target : request.targets) {
    const auto is_its = [&](const Job& job) { return is_in_targets(job.object_directory, {target}); };
    if (database.error.empty() && !line.linked && std::ranges::none_of(database.jobs, is_its)) {
      update_.error = database_path(database.directory) + " has no C++ file of a target '" + target + "'";
      return;
    }
  }
  if (line.linked) {
    llvm::append_range(request.targets, *line.linked);
    update_ = update_with_progress(database, configuration, request, line.quiet);
    const auto loads_plugins = [](const IndexEntry* entry) { return entry->unit.loads_plugins; };
    if (!update_.error.empty() || !update_.failures.empty()) return;
    // A name in Handlers may be another target's.
    if (std::ranges::none_of(update_.selected, loads_plugins) &&
        std::ranges::all_of(unmatched_names(update_, configuration), &BlindSpot::is_allowed)) {
      return;
    }
  }
  const std::size_t parsed_before = update_.parsed;
  update_ = everything();
  update_.parsed += parsed_before;
  if (update_.error.empty() && !request.targets.empty()) update_ = narrowed_to(std::move(update_), request.targets);
}

const IndexUpdate& Survey::everything() {
  if (everything_) return *everything_;
  IndexRequest request = line_.request;
  request.targets.clear();
  return everything_.emplace(update_with_progress(database_, configuration_, request, line_.quiet));
}

Report Survey::blank_report() const {
  const bool is_sarif = line_.format == Format::sarif;
  return {{}, update_.failures, {}, is_sarif ? repository_of(database_) : canonical_path("."), manual_folder()};
}

Report Survey::report() {
  Report report = blank_report();
  if (!line_.lanes && !is_partial(update_)) {
    StoredResults results = results_for(update_, configuration_);
    report.analysis = std::move(results.analysis);
    report.blind_spots = std::move(results.blind_spots);
    return report;
  }
  report.analysis = analyse_as_configured(update_, configuration_, line_.lanes ? LaneMap::build : LaneMap::skip);
  if (is_partial(update_)) add_unheard_rejections(report.analysis.findings);
  report.blind_spots = blind_spots(update_, configuration_, report.analysis);
  return report;
}

// Listeners are in other programs, so this one check must see the targets that were not asked for.
void Survey::add_unheard_rejections(std::vector<Finding>& findings) {
  const auto asks_for_it = [](const auto& variant) {
    return variant.first.report_unheard && variant.first.is_on(Check::unheard_rejection);
  };
  if (std::ranges::none_of(options_in_use(update_, configuration_), asks_for_it)) return;
  const IndexUpdate& all = update_.failures.empty() ? everything() : update_;
  if (!all.error.empty() || !all.failures.empty()) {
    say("warning: twolane-unheard-rejection needs every file, and did not run: " +
        (all.error.empty() ? all.failures.front().file + " does not parse" : all.error));
    return;
  }
  std::set<std::pair<std::string, Id>> selected;
  for (const IndexEntry* entry : update_.selected) {
    for (const auto& function : entry->unit.functions) {
      if (function->subscriptions.empty()) continue;
      for (const std::string& file : entry->unit.files)
        selected.emplace(file, function->id);
    }
  }
  for (Finding& finding : analyse_as_configured(all, configuration_).findings) {
    if (finding.check == Check::unheard_rejection && selected.contains({finding.position.file, finding.function})) {
      findings.push_back(std::move(finding));
    }
  }
  std::ranges::sort(findings, {}, &Finding::order);
}

}  // namespace twolane::analyzer
