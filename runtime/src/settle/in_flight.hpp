#pragma once

#include <condition_variable>
#include <cstddef>
#include <mutex>

#include "transport/transport.hpp"

namespace twolane::detail {

/// Counts work that has begun and not ended, for those who must wait for it.
class InFlight {
 public:
  void begin() {
    const std::lock_guard lock(mutex_);
    ++count_;
  }

  void end() {
    const std::lock_guard lock(mutex_);
    --count_;
    ended_.notify_all();
  }

  std::size_t count() const {
    const std::lock_guard lock(mutex_);
    return count_;
  }

  /// False when the deadline came first.
  bool wait_until_below(std::size_t limit, Clock::time_point deadline) const {
    std::unique_lock lock(mutex_);
    return ended_.wait_until(lock, deadline, [&] { return count_ < limit; });
  }

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable ended_;
  std::size_t count_ = 0;
};

}  // namespace twolane::detail
