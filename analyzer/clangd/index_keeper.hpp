#pragma once

#include <chrono>
#include <condition_variable>

#include "indexer/indexer.hpp"
#include "tidy/notice.hpp"

namespace twolane::analyzer {

// Builds the index of each database in use, and brings it up to date whenever its files change, whoever changed them.
class IndexKeeper {
 public:
  // Called on the thread of `run`, or on those that it starts.
  struct Listener {
    std::function<void(std::size_t number, std::size_t total, const std::string& file)> parsing;
    std::function<void()> done;
    std::function<void(const Notice& notice)> notify;
  };

  IndexKeeper(Databases& databases, Listener listener) : databases_(databases), listener_(std::move(listener)) {}

  void keep(const std::string& directory);
  // Checks for changed files now, without waiting for the next poll.
  void saved();

  [[noreturn]] void run();

 private:
  using Clock = std::chrono::steady_clock;

  struct Kept {
    std::set<std::string> files;  // the files that the index is built from
    Id files_stamp = 0;
    Id index_stamp = 0;
    // A file that did not parse may have lacked a header that the build has generated since.
    Clock::time_point retry = Clock::time_point::min();
    bool has_checked_names = false;
  };

  void refresh(const std::string& directory, Kept& kept);
  void tell_problems(const IndexUpdate& update, Configuration& configuration, Kept& kept) const;

  Databases& databases_;
  Listener listener_;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool is_woken_ = false;
  std::set<std::string> directories_;
};

}  // namespace twolane::analyzer
