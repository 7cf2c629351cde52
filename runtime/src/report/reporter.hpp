#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <variant>
#include <vector>

#include <twolane/observer.hpp>

#include "report/own_thread.hpp"

namespace twolane::detail {

/// Carries reports, notices and callbacks from any thread to the one thread that calls the user's observer.
/// A bus has one, whose address stands for the bus in `OwnThread`.
class Reporter {
 public:
  Reporter(std::shared_ptr<Observer> observer, std::string service, Drive drive);
  ~Reporter();

  bool wants_successes() const { return wants_successes_; }

  // These three never wait.
  void report(Report&& report) { post(std::move(report)); }
  void notice(Level level, std::string text) { post(Notice{level, service_, std::move(text)}); }
  void call(std::function<void()> callback) { post(std::move(callback)); }

  /// Workers call this, so that a slow observer slows the bus and does not fill its memory.
  void wait_for_room();
  /// Senders call this, so that slow callbacks slow them and do not fill the memory. False when the deadline came
  /// first. A callback that sends does not wait, since it would wait for itself.
  bool wait_for_callbacks(std::chrono::steady_clock::time_point deadline);
  /// Returns when all that was posted before has been passed on. True when there was anything.
  bool flush();

 private:
  using Item = std::variant<Report, Notice, std::function<void()>>;

  void post(Item&& item);
  void pass_on(std::unique_lock<std::mutex>& lock);
  void serve();

  const std::shared_ptr<Observer> stderr_log_ = log_to_stderr();
  const std::shared_ptr<Observer> observer_;
  const std::string service_;
  const bool wants_successes_;

  std::mutex mutex_;
  std::condition_variable posted_changed_;
  std::condition_variable passed_changed_;
  std::vector<Item> items_;
  std::uint64_t posted_ = 0;
  std::uint64_t passed_ = 0;
  std::atomic<bool> crowded_ = false;
  std::atomic<std::size_t> callbacks_waiting_ = 0;
  bool asleep_ = false;
  /// Someone is waiting for what was posted, so it is not held back for a batch.
  bool urgent_ = false;
  bool closing_ = false;
  std::thread thread_;
};

}  // namespace twolane::detail
