#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <deque>

namespace twolane::detail {

struct FailedMessage {
  /// The same for every attempt at one message.
  std::size_t fingerprint = 0;
  /// A first attempt is always another message, even from a producer that reuses its ids and bodies.
  bool first_attempt = true;
};

/// Tells whether several different messages have failed lately. One message that fails again and again says nothing
/// about the service, so it counts once.
class RecentFailures {
 public:
  using Time = std::chrono::steady_clock::time_point;

  RecentFailures(int threshold, Time::duration window) : threshold_(threshold), window_(window) {}

  /// True when this failure makes `threshold` different messages within the window.
  bool add(const FailedMessage& message, Time now) {
    const auto earlier = std::ranges::find(failures_, message.fingerprint, &Entry::fingerprint);
    if (!message.first_attempt && earlier != failures_.end()) failures_.erase(earlier);
    failures_.push_back({message.fingerprint, now});
    while (failures_.size() > threshold_ || now - failures_.front().time > window_) {
      failures_.pop_front();
    }
    return failures_.size() == threshold_;
  }

  void clear() {
    if (!failures_.empty()) failures_.clear();
  }

 private:
  struct Entry {
    std::size_t fingerprint;
    Time time;
  };

  std::size_t threshold_;
  Time::duration window_;
  /// Oldest first.
  std::deque<Entry> failures_;
};

}  // namespace twolane::detail
