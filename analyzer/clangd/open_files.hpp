#pragma once

#include <map>

#include "index/baseline.hpp"
#include "tidy/parsed_file.hpp"

namespace twolane::analyzer {

// Computes the findings of open files, and updates them whenever any process rewrites the index or the baseline.
class OpenFiles {
 public:
  struct Listener {
    // Called, on the thread of `run`, for a file whose findings are no longer those it was given.
    std::function<void(const std::string& file)> outdated;
    std::function<void(const Notice& notice)> notify;
  };

  explicit OpenFiles(Listener listener) : listener_(std::move(listener)) {}

  // The file is watched until it is forgotten or parsed again.
  std::vector<Finding> check(ParsedFile file);
  void forget(const std::string& file);

  [[noreturn]] void run();

 private:
  struct Watched {
    ParsedFile file;
    std::vector<Finding> findings;
    // Stamps of the index and of each possible baseline file. They are taken before reading, so no change is missed.
    std::map<std::string, Id> stamps;
  };

  void find(Watched& watched);
  Baseline baseline_at(const std::string& path, Id stamp);

  Listener listener_;
  Overlay overlay_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Watched>> watched_;
  std::map<std::string, std::pair<Id, Baseline>> baselines_;
};

}  // namespace twolane::analyzer
