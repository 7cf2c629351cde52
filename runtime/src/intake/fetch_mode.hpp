#pragma once

#include <algorithm>
#include <chrono>

#include "transport/transport.hpp"

namespace twolane::detail {

/// Keeps a queue's waiting deliveries from reaching the broker's consumer timeout. When they wait too long this mode
/// turns on: they are requeued, and a worker fetches a message only when it is free to run it.
class FetchMode {
 public:
  explicit FetchMode(Clock::duration longest_wait) : longest_wait_(longest_wait) {}

  bool on() const { return on_; }
  Clock::duration longest_wait() const { return longest_wait_; }
  bool is_overdue(Clock::time_point arrived, Clock::time_point now) const { return now - arrived > longest_wait_; }

  void turn_on(Clock::time_point now) {
    on_ = true;
    start_counting(now);
  }

  /// The broker's timeout proved shorter than was assumed.
  void timed_out_after(Clock::duration age, Clock::time_point now) {
    longest_wait_ = std::min(longest_wait_, std::max<Clock::duration>(age / 4, std::chrono::milliseconds(100)));
    turn_on(now);
  }

  /// The mode ends when `pushed_at_once` messages are fetched in half of the longest wait.
  void fetched(int pushed_at_once, Clock::time_point now) {
    if (now - counting_since_ > longest_wait_ / 2) start_counting(now);
    if (++fetches_ > pushed_at_once) on_ = false;
  }

  void found_nothing() { on_ = false; }

 private:
  void start_counting(Clock::time_point now) {
    counting_since_ = now;
    fetches_ = 0;
  }

  Clock::duration longest_wait_;
  bool on_ = false;
  Clock::time_point counting_since_ = {};
  int fetches_ = 0;
};

}  // namespace twolane::detail
