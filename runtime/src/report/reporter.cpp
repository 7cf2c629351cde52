#include "report/reporter.hpp"

#include <algorithm>

#include "codec/text.hpp"
#include "policy/exception_view.hpp"
#include "report/stderr_writer.hpp"

namespace twolane::detail {
namespace {

constexpr std::size_t crowd = 4096;
constexpr std::size_t most_callbacks_waiting = 10'000;
/// After a batch, reports are collected for this long, since waking a thread for each costs more than handling it.
constexpr std::chrono::milliseconds gathering_time{2};
/// After a large batch, they are collected for longer.
constexpr std::size_t long_run = 16;
constexpr std::chrono::milliseconds long_gathering_time{10};

/// The observer may be what is broken, so its failure cannot go through it.
template <class Action>
void guarded(Observer& log, const std::string& service, const Action& action) {
  try {
    action();
  } catch (...) {
    const Thrown thrown = inspect(std::current_exception());
    log.on_notice(
        {Level::error, service, "an observer or callback threw " + thrown.type_name() + ": " + quote(thrown.what())});
    log.flush();
  }
}

}  // namespace

Reporter::Reporter(std::shared_ptr<Observer> observer, std::string service, Drive drive)
    : observer_(observer ? std::move(observer) : std::shared_ptr(stderr_log_)),
      service_(std::move(service)),
      wants_successes_(observer_->wants_successes()) {
  if (drive == Drive::threads) thread_ = std::thread([this] { serve(); });
}

Reporter::~Reporter() {
  flush();
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  posted_changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Reporter::wait_for_room() {
  if (crowded_) flush();
}

bool Reporter::wait_for_callbacks(std::chrono::steady_clock::time_point deadline) {
  if (callbacks_waiting_ < most_callbacks_waiting) return true;
  if (!thread_.joinable() || thread_.get_id() == std::this_thread::get_id()) return true;
  std::unique_lock lock(mutex_);
  return passed_changed_.wait_until(lock, deadline, [this] { return callbacks_waiting_ < most_callbacks_waiting; });
}

bool Reporter::flush() {
  std::unique_lock lock(mutex_);
  const std::uint64_t target = posted_;
  if (passed_ == target) return false;
  if (thread_.joinable()) {
    urgent_ = true;
    posted_changed_.notify_one();
    passed_changed_.wait(lock, [&] { return passed_ >= target; });
  } else {
    pass_on(lock);
  }
  return true;
}

void Reporter::post(Item&& item) {
  const bool urgent = std::holds_alternative<std::function<void()>>(item);
  std::unique_lock lock(mutex_);
  items_.push_back(std::move(item));
  ++posted_;
  if (urgent) ++callbacks_waiting_;
  if (items_.size() == crowd) crowded_ = true;
  const bool wake = std::exchange(asleep_, false) || (urgent && !std::exchange(urgent_, true));
  lock.unlock();
  if (wake) posted_changed_.notify_one();
}

void Reporter::pass_on(std::unique_lock<std::mutex>& lock) {
  std::vector<Item> items = std::exchange(items_, {});
  const std::size_t count = items.size();
  items_.reserve(std::min(count, crowd));
  crowded_ = urgent_ = false;
  lock.unlock();
  const OwnThread own(this);
  for (const Item& item : items) {
    guarded(*stderr_log_, service_, [&] {
      if (const auto* report = std::get_if<Report>(&item)) {
        observer_->on_report(*report);
      } else if (const auto* notice = std::get_if<Notice>(&item)) {
        observer_->on_notice(*notice);
      } else {
        std::get<std::function<void()>>(item)();
      }
    });
    if (std::holds_alternative<std::function<void()>>(item) && callbacks_waiting_-- == most_callbacks_waiting) {
      lock.lock();
      passed_changed_.notify_all();
      lock.unlock();
    }
  }
  guarded(*stderr_log_, service_, [&] { observer_->flush(); });
  items.clear();
  lock.lock();
  passed_ += count;
  passed_changed_.notify_all();
}

void Reporter::serve() {
  block_sigpipe();
  std::unique_lock lock(mutex_);
  for (;;) {
    asleep_ = items_.empty();
    posted_changed_.wait(lock, [this] { return closing_ || !items_.empty(); });
    if (items_.empty()) return;
    const auto gather_for = items_.size() < long_run ? gathering_time : long_gathering_time;
    pass_on(lock);
    posted_changed_.wait_for(lock, gather_for, [this] { return closing_ || urgent_; });
  }
}

}  // namespace twolane::detail
