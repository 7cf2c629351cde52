// The summaries of a compilation database's files, kept beside it.
#pragma once

#include <functional>
#include <optional>
#include <unordered_map>

#include "model/summary.hpp"

namespace twolane::analyzer {

// Increment this whenever the stored format changes, or the same code would get a different summary.
inline constexpr int index_format = 18;

// A file that a unit was made from.
struct Input {
  std::string path;
  Id content = 0;

  static auto fields(auto& s) { return std::tie(s.path, s.content); }
};

struct IndexEntry {
  Id command = 0;
  std::string object_directory;
  std::vector<std::string> sources;  // the unit's file, or in a unity build the files that it stands for
  std::vector<std::shared_ptr<const Input>> inputs;
  Unit unit;

  static auto fields(auto& s) { return std::tie(s.command, s.object_directory, s.sources, s.inputs, s.unit); }
};

// The settings of the last twolane-check run. The module and the editor use them too.
struct IndexSettings {
  std::vector<std::string> excludes;
  std::vector<std::string> extra_arguments;
  std::string build_type;
  std::string baseline;
  // The excludes are meant for the module and the editor too, and not for one run.
  bool shares_excludes = false;

  bool operator==(const IndexSettings&) const = default;
  static auto fields(auto& s) {
    return std::tie(s.excludes, s.extra_arguments, s.build_type, s.baseline, s.shares_excludes);
  }
};

struct Index {
  std::string directory;
  std::vector<std::string> roots;  // of the SourceTree
  IndexSettings settings;
  std::vector<std::string> missing;   // files of the database that did not parse, or were not asked for
  std::vector<std::string> left_out;  // those that are excluded, or a library's
  std::vector<IndexEntry> entries;

  static auto fields(auto& s) { return std::tie(s.directory, s.roots, s.settings, s.missing, s.left_out, s.entries); }
};

struct LoadedIndex {
  std::shared_ptr<const Index> index;  // null if there is none to use
  std::string problem;                 // why an index that is there cannot be used: "is damaged", and so on
};

std::string index_path(const std::string& directory);
std::string database_path(const std::string& directory);

// The index may have been made in another directory, and copied.
LoadedIndex load_index(const std::string& directory);
// Returns why it failed, or an empty string.
std::string save_index(const Index& index);

// The index as it would have been made with other roots, of which there are as many.
Index relocated(const Index& index, const std::vector<std::string>& roots);

// Adds twolane's version and a checksum to the contents of the index or of a cache file beside it.
std::string framed(const std::string& payload);
// Checks and removes the version and the checksum. Returns the problem, or an empty string.
std::string unframe(std::string_view& bytes);

// Keeps other writers of a directory's index waiting. Readers need no lock.
class IndexLock {
 public:
  explicit IndexLock(const std::string& directory);
  IndexLock(const IndexLock&) = delete;
  IndexLock& operator=(const IndexLock&) = delete;
  ~IndexLock();

 private:
  int descriptor_;
};

// Compares files with what a unit was made from, by content: a checkout or a `touch` alone makes nothing stale.
// It reads each file only once.
class Freshness {
 public:
  // Returns the first input that has changed, or null.
  const Input* changed_input(const IndexEntry& entry);
  std::optional<Id> content(const std::string& path);

 private:
  std::unordered_map<std::string, std::optional<Id>> files_;
};

// Changes whenever the file does. 0 if there is none.
Id stamp_of(const std::string& path);

// A test for paths that match one of `--exclude`'s globs. A relative glob may begin at any folder, except those above
// the build directory's parent: `tests` must not exclude a whole project that is checked out below such a folder.
std::function<bool(const std::string&)> exclusion_test(const std::vector<std::string>& globs,
                                                       const std::string& build_directory);

}  // namespace twolane::analyzer
