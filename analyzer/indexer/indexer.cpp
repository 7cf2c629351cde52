#include "indexer/indexer.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>
#include <malloc.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "index/codec.hpp"
#include "indexer/parser.hpp"
#include "model/own_marker.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

// Clang's parser recurses, and a thread's usual stack is too small for generated code.
constexpr unsigned stack_size = 64U << 20U;

struct Task {
  Job job;
  Id command = 0;
  const IndexEntry* known = nullptr;
  bool is_selected = false;
  bool needs_parse = false;
  Parsed parsed{};
};

// Equal objects are shared as they arrive, or each of a thousand units would hold its own copy of the same headers.
template <class T>
class Pool {
 public:
  void share(std::vector<std::shared_ptr<const T>>& objects) {
    for (std::shared_ptr<const T>& object : objects) {
      const Id content = id_of(encoded(*object));
      const std::scoped_lock lock(mutex_);
      object = known_.try_emplace(content, object).first->second;
    }
  }

 private:
  std::mutex mutex_;
  std::unordered_map<Id, std::shared_ptr<const T>> known_;
};

// The markers of own code decide what a unit holds, so they are among its inputs.
class OwnMarkers {
 public:
  std::set<std::string> missing_from(const IndexEntry& entry) {
    std::set<std::string> markers;
    for (const auto& input : entry.inputs) {
      if (const std::string& marker = marker_for(input); !marker.empty()) markers.insert(marker);
    }
    std::erase_if(markers, [&](const std::string& marker) {
      return std::ranges::any_of(entry.inputs, [&](const auto& input) { return input->path == marker; });
    });
    return markers;
  }

 private:
  const std::string& marker_for(const std::shared_ptr<const Input>& input) {
    const std::string*& known = by_input_[input.get()];
    if (known) return *known;
    const auto [entry, is_new] = by_folder_.try_emplace(parent_directory(input->path));
    if (is_new) entry->second = own_marker_for(canonical_path(entry->first));
    known = &entry->second;
    return *known;
  }

  std::unordered_map<std::string, std::string> by_folder_;
  llvm::DenseMap<const Input*, const std::string*> by_input_;  // units share most of their inputs
};

std::size_t parse_all(std::vector<Task>& tasks, const IndexRequest& request, const SourceTree& tree) {
  std::vector<Task*> queue;
  for (Task& task : tasks) {
    if (task.needs_parse) queue.push_back(&task);
  }
  std::mutex mutex;
  std::size_t next = 0;
  Pool<Input> inputs;
  Pool<Function> functions;
  Pool<Type> types;
  Pool<Symbol> symbols;
  const auto work = [&] {
    std::unique_lock lock(mutex);
    while (next < queue.size()) {
      Task& task = *queue[next++];
      if (request.on_progress) request.on_progress(next, queue.size(), task.job.file);
      lock.unlock();
      task.parsed = parse(task.job, tree);
      if (std::optional<IndexEntry>& entry = task.parsed.entry) {
        entry->command = task.command;
        for (const std::string& marker : OwnMarkers().missing_from(*entry))
          entry->inputs.push_back(std::make_shared<const Input>(Input{marker, id_of(read_file(marker).value_or(""))}));
        inputs.share(entry->inputs);
        functions.share(entry->unit.functions);
        types.share(entry->unit.types);
        symbols.share(entry->unit.symbols);
      }
      lock.lock();
    }
  };
  const std::size_t wanted =
      request.threads != 0 ? request.threads : llvm::hardware_concurrency().compute_thread_count();
  std::vector<llvm::thread> threads;
  while (threads.size() < std::min(wanted, queue.size()))
    threads.emplace_back(std::optional(stack_size), work);
  for (llvm::thread& thread : threads)
    thread.join();
  // Each thread has had its own heap, which the analysis would not use again.
  if (!threads.empty()) malloc_trim(0);
  return queue.size();
}

IndexSettings settings_for(const IndexRequest& request, const Index* old) {
  IndexSettings settings = request.settings;
  if (!old) return settings;
  const auto inherit = [&](auto member) {
    if ((settings.*member).empty()) settings.*member = old->settings.*member;
  };
  inherit(&IndexSettings::baseline);
  if (request.inherits_settings) {
    if (old->settings.shares_excludes) inherit(&IndexSettings::excludes);
    settings.shares_excludes = old->settings.shares_excludes;
    inherit(&IndexSettings::extra_arguments);
    inherit(&IndexSettings::build_type);
  }
  return settings;
}

// Warnings are off, so a flag for one must not make files be parsed again.
std::vector<std::string> without_warnings(std::vector<std::string> flags) {
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("-W") && !flag.starts_with("-Wp,"); });
  return flags;
}

Job with_arguments(Job job, const TidySettings& tidy, const IndexSettings& settings) {
  std::vector<std::string>& arguments = job.arguments;
  std::erase_if(arguments, [&](const std::string& one) { return llvm::is_contained(tidy.removed_arguments, one); });
  const std::vector<std::string> before = without_warnings(tidy.arguments_before);
  arguments.insert(arguments.begin() + (arguments.empty() ? 0 : 1), before.begin(), before.end());
  for (const auto& after : {without_warnings(tidy.arguments), without_warnings(settings.extra_arguments)})
    arguments.insert(llvm::find(arguments, "--"), after.begin(), after.end());
  return job;
}

// Tells a job from the others, and from itself with other flags. It is the same in another checkout.
Id command_of(const Job& job, const SourceTree& tree) {
  Id command = 0;
  for (const auto& words : {{job.file, job.directory, job.object_directory}, job.arguments}) {
    for (const std::string& word : words)
      command = combine(command, id_of(tree.portable(word)));
  }
  return command;
}

// Reads the existing index, and works out which files must be parsed again.
class Plan {
 public:
  Plan(const Database& database, Configuration& configuration, const IndexRequest& request)
      : request_(request), tree_(*database.tree), stamp_(stamp_of(index_path(database.directory))) {
    load(database.directory);
    index_->directory = database.directory;
    index_->roots = tree_.roots();
    index_->settings = settings_for(request, old_.index.get());
    add_tasks(database, configuration);
  }

  Id stamp() const { return stamp_; }
  bool has_files() const { return !tasks_.empty(); }
  bool has_selection() const { return std::ranges::any_of(tasks_, &Task::is_selected); }

  bool changes_anything() const {
    return std::ranges::any_of(tasks_, &Task::needs_parse) || !keeps_the_settings() ||
           std::cmp_not_equal(std::ranges::count_if(tasks_, [](const Task& task) { return task.known != nullptr; }),
                              old_.index->entries.size());
  }

  IndexUpdate carry_out() && {
    IndexUpdate result;
    result.discarded = old_.problem;
    result.has_stale_entries = !request_.targets.empty();
    result.parsed = parse_all(tasks_, request_, tree_);
    index_->entries.reserve(tasks_.size());
    bool has_news = false;
    for (Task& task : tasks_) {
      const bool has_failed = task.needs_parse && !task.parsed.entry;
      if (has_failed) result.failures.push_back({task.job.file, task.job.object_directory, task.parsed.errors});
      if (task.parsed.entry) {
        has_news = true;
        index_->entries.push_back(std::move(*task.parsed.entry));
      } else if (task.known && (!has_failed || request_.keeps_broken_files)) {
        index_->entries.push_back(*task.known);
      } else {
        index_->missing.push_back(task.job.file);
        continue;
      }
      if (task.is_selected) result.selected.push_back(&index_->entries.back());
      result.jobs[task.command] = std::move(task.job);
    }
    if (has_news || !keeps_the_settings() || index_->missing != old_.index->missing ||
        !std::ranges::equal(index_->entries, old_.index->entries, {}, &IndexEntry::command, &IndexEntry::command)) {
      result.save_error = save_index(*index_);
    }
    result.index = std::move(index_);
    return result;
  }

 private:
  void load(const std::string& directory) {
    old_ = load_index(directory);
    if (!old_.index || old_.index->roots == tree_.roots()) return;
    has_moved_ = true;
    if (old_.index->roots.size() == tree_.roots().size()) {
      old_.index = std::make_shared<const Index>(relocated(*old_.index, tree_.roots()));
    } else {
      old_ = {nullptr, "was made from other source folders"};
    }
  }

  void add_tasks(const Database& database, Configuration& configuration) {
    std::unordered_map<Id, const IndexEntry*> known;
    if (old_.index) {
      for (const IndexEntry& entry : old_.index->entries)
        known[entry.command] = &entry;
    }
    std::string build_type = index_->settings.build_type;
    if (std::ranges::count(database.jobs, build_type, &Job::build_type) == 0 && !database.jobs.empty()) {
      build_type = database.jobs.front().build_type;
    }
    const auto is_excluded = exclusion_test(index_->settings.excludes, database.directory);
    Freshness freshness;
    OwnMarkers markers;
    std::set<Id> seen;
    for (const Job& job : database.jobs) {
      if (!job.build_type.empty() && !build_type.empty() && job.build_type != build_type) continue;
      if (job.is_library || std::ranges::all_of(job.sources, is_excluded)) {
        llvm::append_range(index_->left_out, job.sources);
        continue;
      }
      Task task{with_arguments(job, configuration.settings_for(job.sources.front()), index_->settings)};
      task.command = command_of(task.job, tree_);
      if (!seen.insert(task.command).second) continue;
      task.known = known[task.command];
      task.is_selected = request_.targets.empty() || is_in_targets(job.object_directory, request_.targets);
      task.needs_parse = task.is_selected && (!task.known || freshness.changed_input(*task.known) ||
                                              !markers.missing_from(*task.known).empty());
      tasks_.push_back(std::move(task));
    }
  }

  bool keeps_the_settings() const {
    return old_.index && !has_moved_ && old_.index->settings == index_->settings &&
           old_.index->left_out == index_->left_out;
  }

  const IndexRequest& request_;
  const SourceTree& tree_;
  Id stamp_;
  LoadedIndex old_;
  bool has_moved_ = false;
  std::vector<Task> tasks_;
  std::shared_ptr<Index> index_ = std::make_shared<Index>();
};

}  // namespace

bool is_in_targets(const std::string& object_directory, const std::vector<std::string>& targets) {
  return std::ranges::any_of(targets, [&](const std::string& target) {
    return object_directory.ends_with("/" + target + ".dir") || object_directory.ends_with("/" + target + ".p");
  });
}

IndexUpdate update_index(const Database& database, Configuration& configuration, const IndexRequest& request) {
  IndexUpdate refusal;
  refusal.error = database.error;
  const std::string& build_type = request.settings.build_type;
  if (!build_type.empty() && std::ranges::count(database.jobs, build_type, &Job::build_type) == 0 &&
      refusal.error.empty()) {
    refusal.error = database_path(database.directory) + " has no configuration '" + build_type + "'";
  }
  if (!refusal.error.empty()) return refusal;

  // Most calls find nothing to do, and need not wait for each other.
  std::optional<Plan> plan(std::in_place, database, configuration, request);
  if (!configuration.errors().empty()) {
    refusal.error = configuration.errors().front();
  } else if (!plan->has_selection()) {
    refusal.error = "no file of " + database_path(database.directory) + " is left to analyse: " +
                    (plan->has_files() ? "none belongs to what was asked for" : "all are excluded");
  }
  if (!refusal.error.empty()) return refusal;
  if (!plan->changes_anything()) return std::move(*plan).carry_out();

  const IndexLock lock(database.directory);
  if (stamp_of(index_path(database.directory)) != plan->stamp()) plan.emplace(database, configuration, request);
  return std::move(*plan).carry_out();
}

}  // namespace twolane::analyzer
