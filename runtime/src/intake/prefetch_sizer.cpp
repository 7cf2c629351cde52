#include "intake/prefetch_sizer.hpp"

#include <algorithm>
#include <utility>

namespace twolane::detail {
namespace {

constexpr std::chrono::milliseconds work_ahead{250};
/// One runs while the next arrives.
constexpr int least_prefetch = 2;
constexpr int usual_most_prefetch = 1024;
/// Nothing is known of the bodies yet, and this many of the largest fit the budget.
constexpr int most_at_first = 4;

void average_in(std::optional<Clock::duration>& average, Clock::duration sample) {
  average = average ? *average + (sample - *average) / 4 : sample;
}

}  // namespace

PrefetchSizer::PrefetchSizer(int workers)
    : workers_(workers),
      most_(std::max(usual_most_prefetch, 2 * workers)),
      prefetch_(std::min(workers + 1, most_at_first)) {}

void PrefetchSizer::arrived(std::size_t bytes) {
  body_size_ = std::max(bytes, body_size_ - body_size_ / 16);
  if (prefetch_ <= workers_) grow();
}

void PrefetchSizer::finished(Clock::time_point arrived, Clock::duration handler_time, Clock::time_point now) {
  average_in(handler_time_, handler_time);
  average_in(interval_, std::max(now - std::max(last_finish_, arrived), Clock::duration::zero()));
  last_finish_ = now;
  if (prefetch_ < most_) grow();
}

bool PrefetchSizer::shrink(std::size_t waiting, std::size_t waiting_bytes, Clock::time_point oldest_arrived,
                           Clock::time_point now) {
  const bool waited_long = now - oldest_arrived > long_wait;
  if (!waited_long && waiting_bytes <= byte_budget) return false;
  // A handler that has not finished yet is slow too.
  if (waited_long) interval_ = std::max(interval_, std::optional(now - std::max(last_finish_, oldest_arrived)));
  const int fit = fitting();
  if (std::cmp_less_equal(waiting, fit)) return false;
  prefetch_ = std::min(prefetch_, fit);
  return true;
}

int PrefetchSizer::fitting() const {
  std::int64_t ahead = 1;
  if (handler_time_) {
    const Clock::duration for_each_message = std::max({*handler_time_ / workers_, *interval_, Clock::duration(1)});
    ahead = std::max<std::int64_t>(ahead, work_ahead / for_each_message);
  }
  const auto within_budget = static_cast<std::int64_t>(byte_budget / body_size_);
  return static_cast<int>(std::clamp<std::int64_t>(std::min(workers_ + ahead, within_budget), least_prefetch, most_));
}

void PrefetchSizer::grow() {
  const int fit = fitting();
  const bool leaves_workers_idle = prefetch_ <= workers_ && fit > workers_;
  if (fit >= std::min(2 * prefetch_, most_) || leaves_workers_idle) prefetch_ = fit;
}

}  // namespace twolane::detail
