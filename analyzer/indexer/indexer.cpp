#include "indexer/indexer.hpp"

#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <algorithm>
#include <mutex>
#include <unordered_set>

#include "indexer/parser.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

// Clang's parser recurses, and a thread's usual stack is too small for generated code.
constexpr unsigned stack_size = 64U << 20U;

using Selection = std::function<bool(const Job& job, const IndexEntry* known)>;

struct Task {
  const Job* job;
  const IndexEntry* known;
  bool is_selected;
  bool needs_parse;
  Parsed parsed;
};

// Equal inputs are shared as they arrive, or each of a thousand units would hold its own list of the same headers.
void share_inputs(IndexEntry& entry, std::unordered_map<Id, std::shared_ptr<const Input>>& pool) {
  for (auto& input : entry.inputs) {
    input = pool.try_emplace(combine(id_of(input->path), input->content), input).first->second;
  }
}

std::size_t parse_all(std::vector<Task>& tasks, const IndexRequest& request, const SourceTree& tree) {
  std::vector<Task*> queue;
  for (Task& task : tasks) {
    if (task.needs_parse) queue.push_back(&task);
  }
  std::mutex mutex;
  std::size_t next = 0;
  std::unordered_map<Id, std::shared_ptr<const Input>> inputs;
  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (next < queue.size()) {
      Task& task = *queue[next++];
      if (request.on_progress) request.on_progress(next, queue.size(), task.job->file);
      lock.unlock();
      task.parsed = parse(*task.job, tree);
      lock.lock();
      if (task.parsed.entry) share_inputs(*task.parsed.entry, inputs);
    }
  };
  const std::size_t wanted =
      request.threads != 0 ? request.threads : llvm::hardware_concurrency().compute_thread_count();
  std::vector<llvm::thread> threads;
  while (threads.size() < std::min(wanted, queue.size()))
    threads.emplace_back(std::optional(stack_size), work);
  for (llvm::thread& thread : threads)
    thread.join();
  return queue.size();
}

bool says_the_same(const Index& left, const Index& right) {
  return left.database == right.database && left.excludes == right.excludes && left.missing == right.missing &&
         left.extra_arguments == right.extra_arguments &&
         std::ranges::equal(left.entries, right.entries, {}, &IndexEntry::command, &IndexEntry::command);
}

enum class OnFailure { drop_entry, keep_entry };

IndexUpdate update(const IndexRequest& request, const LoadedIndex& old, const Selection& selects,
                   OnFailure on_failure) {
  IndexUpdate result;
  const Database database = load_database(request.directory, request.extra_arguments);
  result.error = database.error;
  if (!result.error.empty()) return result;
  result.discarded = old.problem;

  std::unordered_map<Id, const IndexEntry*> known;
  if (old.index) {
    for (const IndexEntry& entry : old.index->entries)
      known[entry.command] = &entry;
  }
  const auto is_excluded = exclusion_test(request.excludes, request.directory);
  std::vector<std::string> sources;
  for (const Job& job : database.jobs)
    sources.push_back(job.file);
  const SourceTree tree(request.directory, sources);
  Freshness freshness;
  std::vector<Task> tasks;
  for (const Job& job : database.jobs) {
    // A fetched dependency's sources may be cached elsewhere, but its objects are always built below _deps.
    const bool is_fetched =
        !tree.is_own(job.file) || is_fetched_dependency(job.object_directory + "/", request.directory + "/");
    if (is_fetched || is_excluded(job.file)) continue;
    const IndexEntry* entry = known[job.command];
    const bool is_selected = selects(job, entry);
    tasks.push_back({&job, entry, is_selected, is_selected && (!entry || freshness.changed_input(*entry)), {}});
  }
  if (std::ranges::none_of(tasks, &Task::is_selected)) {
    result.error = "no file of " + database_path(request.directory) + " is left to analyse: " +
                   (tasks.empty() ? "all are excluded" : "none belongs to what was asked for");
    return result;
  }
  result.parsed = parse_all(tasks, request, tree);

  auto index = std::make_shared<Index>();
  *index = {request.directory, database.content, request.excludes, request.extra_arguments, {}, {}};
  index->entries.reserve(tasks.size());
  bool has_news = false;
  for (Task& task : tasks) {
    const bool has_failed = task.needs_parse && !task.parsed.entry;
    if (has_failed) result.failures.push_back({task.job->file, task.parsed.errors});
    if (task.parsed.entry) {
      has_news = true;
      index->entries.push_back(std::move(*task.parsed.entry));
    } else if (task.known && (!has_failed || on_failure == OnFailure::keep_entry)) {
      index->entries.push_back(*task.known);
    } else {
      index->missing.push_back(task.job->file);
      continue;
    }
    if (task.is_selected) result.selected.push_back(&index->entries.back());
  }
  if (has_news || !old.index || !says_the_same(*index, *old.index)) result.save_error = save_index(*index);
  result.index = std::move(index);
  return result;
}

}  // namespace

IndexUpdate update_index(const IndexRequest& request) {
  const IndexLock lock(request.directory);
  const auto selects = [&](const Job& job, const IndexEntry* /*known*/) {
    return request.targets.empty() || std::ranges::any_of(request.targets, [&](const std::string& target) {
             return job.object_directory.ends_with("/" + target + ".dir");
           });
  };
  return update(request, load_index(request.directory), selects, OnFailure::drop_entry);
}

IndexUpdate refresh_file(const std::string& directory, const std::string& file) {
  const IndexLock lock(directory);
  const LoadedIndex old = load_index(directory);
  if (!old.index) {
    IndexUpdate nothing;
    nothing.error = index_path(directory) + " " + (old.problem.empty() ? "does not exist" : old.problem);
    return nothing;
  }
  const std::string path = canonical_path(file);
  const auto selects = [&](const Job& job, const IndexEntry* known) {
    return job.file == path || (known && std::ranges::count(known->unit.files, path) != 0);
  };
  return update({directory, old.index->excludes, old.index->extra_arguments, {}, 1, {}}, old, selects,
                OnFailure::keep_entry);
}

}  // namespace twolane::analyzer
