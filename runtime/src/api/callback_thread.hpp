#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace twolane::detail {

/// Runs callbacks one at a time and in order, on a thread of its own.
class CallbackThread {
 public:
  /// A second call does nothing. Must not be called concurrently with `close`.
  void start() {
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
  }

  /// `callback` must not throw.
  void post(std::function<void()> callback) {
    const std::lock_guard lock(mutex_);
    waiting_.push_back(std::move(callback));
    changed_.notify_one();
  }

  /// Blocks while too many callbacks are queued. False when the deadline came first. A call from a callback does not
  /// block, since that would deadlock.
  bool wait_for_room(std::chrono::steady_clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    return serving_ == std::this_thread::get_id() ||
           room_.wait_until(lock, deadline, [this] { return waiting_.size() < most_waiting; });
  }

  /// Returns when all have run. Nothing may be posted afterwards.
  void close() {
    {
      const std::lock_guard lock(mutex_);
      closed_ = true;
    }
    changed_.notify_one();
    if (thread_.joinable()) thread_.join();
  }

 private:
  static constexpr std::size_t most_waiting = 10'000;

  void serve() {
    for (;;) {
      std::unique_lock lock(mutex_);
      serving_ = std::this_thread::get_id();
      changed_.wait(lock, [this] { return closed_ || !waiting_.empty(); });
      if (waiting_.empty()) return;
      const std::function<void()> callback = std::move(waiting_.front());
      waiting_.pop_front();
      room_.notify_all();
      lock.unlock();
      callback();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::condition_variable room_;
  std::deque<std::function<void()>> waiting_;
  std::thread::id serving_;
  bool closed_ = false;
  std::thread thread_;
};

}  // namespace twolane::detail
