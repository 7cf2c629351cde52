#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace twolane::detail {

/// A lock that is given in the order asked. SQLite's own goes to whoever tries at the right moment, so a busy worker
/// could keep the others out until their time is up.
class WriteTurns {
 public:
  void lock() {
    std::unique_lock lock(mutex_);
    const std::uint64_t ticket = issued_++;
    changed_.wait(lock, [&] { return served_ == ticket; });
  }

  void unlock() {
    const std::lock_guard lock(mutex_);
    ++served_;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t issued_ = 0;
  std::uint64_t served_ = 0;
};

}  // namespace twolane::detail
