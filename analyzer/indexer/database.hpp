#pragma once

#include "model/source_tree.hpp"
#include "model/summary.hpp"

namespace twolane::analyzer {

// One C++ file of a compilation database, with a command that Clang accepts.
struct Job {
  std::string file;
  std::string directory;
  std::vector<std::string> arguments;
  std::string object_directory;
  Id command = 0;  // tells it from other jobs, and from itself with other flags
};

struct Database {
  std::vector<Job> jobs;
  Id content = 0;
  std::string error;  // set if the database cannot be read
};

Database load_database(const std::string& directory, const std::vector<std::string>& extra_arguments);

}  // namespace twolane::analyzer
