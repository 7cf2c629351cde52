#include "clangd/open_files.hpp"

#include <algorithm>
#include <thread>

#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

constexpr std::chrono::milliseconds between_comparisons(500);

bool look_the_same(const Finding& left, const Finding& right) {
  const auto shown = [](const Note& note) { return std::tie(note.position, note.text); };
  return left.position == right.position && left.message == right.message &&
         std::ranges::equal(left.notes, right.notes, {}, shown, shown);
}

// The one that twolane-check was last given, and then the usual name in each folder above the file.
std::vector<std::string> places_for_baseline(const std::string& file, const Index* index) {
  std::vector<std::string> places;
  if (index && !index->settings.baseline.empty()) places.push_back(index->settings.baseline);
  for (const std::string& above : folders_above(file))
    places.push_back(above + "/twolane-baseline.json");
  return places;
}

}  // namespace

Baseline OpenFiles::baseline_at(const std::string& path, Id stamp) {
  const std::scoped_lock lock(mutex_);
  auto known = baselines_.find(path);
  if (known == baselines_.end() || known->second.first != stamp) {
    known = baselines_.insert_or_assign(path, std::pair(stamp, Baseline(path))).first;
  }
  return known->second.second;
}

void OpenFiles::find(Watched& watched) {
  const ParsedFile& file = watched.file;
  watched.stamps.clear();
  const auto watch = [&](const std::string& path) { return watched.stamps[path] = stamp_of(path); };
  if (!file.directory.empty()) watch(index_path(file.directory));
  FileFindings found = findings_in(file, overlay_);
  std::ranges::for_each(found.notices, listener_.notify);
  watched.findings = std::move(found.findings);
  if (watched.findings.empty()) return;
  for (const std::string& path : places_for_baseline(file.unit->file, found.index.get())) {
    const Id stamp = watch(path);
    if (stamp == 0) continue;
    Baseline baseline = baseline_at(path, stamp);
    if (!baseline.error().empty()) listener_.notify({Notice::Kind::bad_setting, baseline.error()});
    baseline.remove_known(watched.findings);
    return;
  }
}

std::vector<Finding> OpenFiles::check(ParsedFile file) {
  const auto watched = std::make_shared<Watched>(Watched{std::move(file), {}, {}});
  find(*watched);
  const std::scoped_lock lock(mutex_);
  watched_[watched->file.unit->file] = watched;
  return watched->findings;
}

void OpenFiles::forget(const std::string& file) {
  const std::scoped_lock lock(mutex_);
  watched_.erase(file);
}

// A rebuild parses all of a file's headers again, which takes seconds. Linking its summaries again takes little.
void OpenFiles::run() {
  while (true) {
    std::this_thread::sleep_for(between_comparisons);
    std::unique_lock lock(mutex_);
    const auto files = watched_;
    lock.unlock();
    for (const auto& [file, watched] : files) {
      const auto is_as_it_was = [](const auto& known) { return stamp_of(known.first) == known.second; };
      if (std::ranges::all_of(watched->stamps, is_as_it_was)) continue;
      const std::vector<Finding> before = watched->findings;
      find(*watched);
      if (!std::ranges::equal(before, watched->findings, look_the_same)) listener_.outdated(file);
    }
  }
}

}  // namespace twolane::analyzer
