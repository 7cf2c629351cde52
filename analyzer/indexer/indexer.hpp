#pragma once

#include "index/index.hpp"
#include "indexer/configuration.hpp"
#include "indexer/database.hpp"

namespace twolane::analyzer {

struct IndexRequest {
  IndexSettings settings;
  // If set, an empty setting keeps the value stored in the index. An empty baseline setting always does.
  bool inherits_settings = false;
  // If any are named, the files of the other targets are not parsed, and keep what the index says of them.
  std::vector<std::string> targets;
  // A file that no longer parses keeps its last summaries. In an editor, some file is often half typed.
  bool keeps_broken_files = false;
  unsigned threads = 0;  // 0 is one for each core
  // Called, by one thread at a time, as each parse begins.
  std::function<void(std::size_t number, std::size_t total, const std::string& file)> on_progress;
};

struct ParseFailure {
  std::string file;
  std::string object_directory;
  std::vector<std::string> errors;
};

struct IndexUpdate {
  std::string error;  // set if there was nothing to work on; all else is then empty
  std::shared_ptr<const Index> index;
  std::vector<const IndexEntry*> selected;  // the entries that the request asked for
  bool has_stale_entries = false;           // the unselected entries were not checked for changes
  std::unordered_map<Id, Job> jobs;         // by an entry's `command`
  std::size_t parsed = 0;
  std::vector<ParseFailure> failures;
  std::string discarded;   // why the index that was there could not be used
  std::string save_error;  // why the new one could not be written
};

// Parses the files whose source, headers or flags have changed, and writes the index if that changed it. Of processes
// that call it at the same time, one does the work while the others wait.
IndexUpdate update_index(const Database& database, Configuration& configuration, const IndexRequest& request);

bool is_in_targets(const std::string& object_directory, const std::vector<std::string>& targets);

}  // namespace twolane::analyzer
