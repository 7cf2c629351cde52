#pragma once

#include <map>

#include "model/source_tree.hpp"
#include "model/summary.hpp"

namespace twolane::analyzer {

// One C++ file of a compilation database, with a command that Clang accepts.
struct Job {
  std::string file;
  std::vector<std::string> sources;  // `file`, or in a unity build the files that it includes
  std::string directory;
  std::vector<std::string> arguments;
  std::string object_directory;
  std::string build_type;  // set if the database has several
  bool is_library = false;
};

struct Database {
  std::string directory;
  std::string error;  // set if the database cannot be read
  std::vector<Job> jobs;
  std::set<std::string> files;  // every job's file and sources, and the headers that are precompiled
  std::shared_ptr<const SourceTree> tree;
};

// `directory` is canonical, and holds compile_commands.json.
Database load_database(const std::string& directory);

// Where the database for `file` may be: above the compiler's working directory, and above the file.
std::vector<std::string> usual_database_directories(const std::string& file, const std::string& working_directory);

// Keeps databases in memory until they change. It may be used from several threads.
class Databases {
 public:
  std::shared_ptr<const Database> in(const std::string& directory);
  // Of the databases in `directories`, the first that lists the file, or else the first whose project it belongs to.
  // Null if there is none.
  std::shared_ptr<const Database> serving(const std::string& file, const std::vector<std::string>& directories);

 private:
  std::mutex mutex_;
  std::map<std::string, std::pair<Id, std::shared_ptr<const Database>>> loaded_;
};

}  // namespace twolane::analyzer
