#include "clangd/index_keeper.hpp"

#include <llvm/Support/Threading.h>

#include <algorithm>
#include <utility>

#include "indexer/blind_spots.hpp"

namespace twolane::analyzer {
namespace {

constexpr std::chrono::seconds between_looks(1);
constexpr std::chrono::seconds between_retries(20);
// Pause this many times as long as the work took, so that polling and retrying use little CPU in a large project.
constexpr int pause_for_each_unit_of_work = 100;

Id stamp_of_all(const std::set<std::string>& files) {
  Id stamp = 0;
  for (const std::string& file : files)
    stamp = combine(stamp, stamp_of(file));
  return stamp;
}

std::set<std::string> files_behind(const IndexUpdate& update, const std::string& directory) {
  std::set<std::string> files{database_path(directory)};
  if (!update.index) return files;
  files.insert(update.index->missing.begin(), update.index->missing.end());
  llvm::DenseSet<const Input*> seen;
  for (const IndexEntry& entry : update.index->entries) {
    for (const auto& input : entry.inputs) {
      if (seen.insert(input.get()).second) files.insert(input->path);
    }
  }
  return files;
}

}  // namespace

void IndexKeeper::keep(const std::string& directory) {
  const std::scoped_lock lock(mutex_);
  if (!directories_.insert(directory).second) return;
  is_woken_ = true;
  woken_.notify_one();
}

void IndexKeeper::saved() {
  const std::scoped_lock lock(mutex_);
  is_woken_ = true;
  woken_.notify_one();
}

void IndexKeeper::run() {
  std::map<std::string, Kept> all;
  Clock::duration pause = between_looks;
  while (true) {
    std::unique_lock lock(mutex_);
    woken_.wait_for(lock, pause, [&] { return is_woken_; });
    is_woken_ = false;
    const std::set<std::string> directories = directories_;
    lock.unlock();

    pause = between_looks;
    for (const std::string& directory : directories) {
      Kept& kept = all[directory];
      const Clock::time_point began = Clock::now();
      // The stamp is taken before the work, so that a change during the work is seen at the next poll.
      const Id before = std::exchange(kept.files_stamp, stamp_of_all(kept.files));
      pause = std::max(pause, (Clock::now() - began) * pause_for_each_unit_of_work);
      if (before != kept.files_stamp || stamp_of(index_path(directory)) != kept.index_stamp || began >= kept.retry) {
        refresh(directory, kept);
      }
    }
  }
}

void IndexKeeper::refresh(const std::string& directory, Kept& kept) {
  IndexRequest request;
  request.inherits_settings = true;
  request.keeps_broken_files = true;
  // Half of the cores are left for the editor. The threads keep their priority, since a build may be waiting for the
  // lock.
  request.threads = std::max(1U, llvm::hardware_concurrency().compute_thread_count() / 2);
  request.on_progress = listener_.parsing;
  Configuration configuration;
  const Clock::time_point began = Clock::now();
  const IndexUpdate update = update_index(*databases_.in(directory), configuration, request);
  listener_.done();

  kept.files = files_behind(update, directory);
  kept.index_stamp = stamp_of(index_path(directory));
  const Clock::duration took = Clock::now() - began;
  const bool is_complete = update.error.empty() && update.failures.empty();
  // The retry delay depends on the failed files' share of the time, so that a long first run does not inflate it.
  const auto share = static_cast<double>(update.failures.size() + 1) / static_cast<double>(update.parsed + 1);
  const auto wait = std::chrono::duration_cast<Clock::duration>(took * share * pause_for_each_unit_of_work);
  kept.retry = is_complete ? Clock::time_point::max() : Clock::now() + std::max<Clock::duration>(between_retries, wait);
  if (!update.save_error.empty()) {
    // The index cannot be saved, so stop watching the files. Otherwise each change would parse all of them again.
    kept.files.clear();
    kept.files_stamp = 0;
    kept.retry = Clock::time_point::max();
  }
  tell_problems(update, configuration, kept);
}

void IndexKeeper::tell_problems(const IndexUpdate& update, Configuration& configuration, Kept& kept) const {
  if (!update.error.empty()) return listener_.notify({Notice::Kind::unusable_index, update.error});
  const Index& index = *update.index;
  if (!update.save_error.empty()) {
    listener_.notify({Notice::Kind::unusable_index, "cannot write " + index_path(index.directory) + ": " +
                                                        update.save_error + "; each file is checked alone"});
  }
  for (const ParseFailure& failure : update.failures) {
    if (std::ranges::count(index.missing, failure.file) == 0) continue;
    if (configuration.for_file(failure.file).allows(Blindness::unparsed_files)) continue;
    listener_.notify({Notice::Kind::unparsed_file, failure.file + " does not parse, so the checks do not see it" +
                                                       (failure.errors.empty() ? "" : ": " + failure.errors.front())});
  }
  if (!index.missing.empty() || std::exchange(kept.has_checked_names, true)) return;
  for (const BlindSpot& spot : unmatched_names(update, configuration)) {
    if (!spot.is_allowed) listener_.notify({Notice::Kind::bad_setting, spot.cause});
  }
}

}  // namespace twolane::analyzer
