#pragma once

#include <condition_variable>
#include <functional>
#include <iterator>
#include <mutex>
#include <utility>
#include <vector>

namespace twolane::detail {

/// Passes items to a function in the order in which they were added, whichever threads add them, with no lock held.
template <class Item>
class HandOver {
 public:
  /// `take` may add more items and call `run`. It must not throw.
  explicit HandOver(std::function<void(Item&&)> take) : take_(std::move(take)) {}

  /// Calls nothing, so the caller may hold the lock under which it chose the order. It must call `run` afterwards.
  void add(std::vector<Item> items) {
    const std::lock_guard lock(mutex_);
    std::move(items.begin(), items.end(), std::back_inserter(waiting_));
  }

  /// Returns at once if another call is passing items on. That call then passes these on too.
  void run() {
    std::unique_lock lock(mutex_);
    if (std::exchange(running_, true)) return;
    while (!waiting_.empty()) {
      std::vector<Item> items = std::exchange(waiting_, {});
      lock.unlock();
      for (Item& item : items) {
        take_(std::move(item));
      }
      items.clear();
      lock.lock();
    }
    running_ = false;
    ran_.notify_all();
  }

  void wait_until_empty() {
    std::unique_lock lock(mutex_);
    ran_.wait(lock, [this] { return !running_ && waiting_.empty(); });
  }

 private:
  const std::function<void(Item&&)> take_;
  std::mutex mutex_;
  std::condition_variable ran_;
  std::vector<Item> waiting_;
  bool running_ = false;
};

}  // namespace twolane::detail
