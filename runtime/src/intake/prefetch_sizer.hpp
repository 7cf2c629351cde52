#pragma once

#include <chrono>
#include <cstddef>
#include <optional>

#include "transport/transport.hpp"

namespace twolane::detail {

/// Fits a queue's prefetch to its messages: one for each worker and a quarter of a second of further work, within a
/// budget of bytes. It has no clock and no lock.
///
/// Each change costs the broker a new consumer. So the prefetch grows in large steps, and shrinks only when the
/// deliveries that wait here are seen to be too many.
class PrefetchSizer {
 public:
  static constexpr std::size_t byte_budget = std::size_t{64} << 20U;
  /// Deliveries that have waited this long might be done sooner by another instance.
  static constexpr std::chrono::seconds long_wait{1};

  explicit PrefetchSizer(int workers);

  int prefetch() const { return prefetch_; }

  void arrived(std::size_t bytes);
  void finished(Clock::time_point arrived, Clock::duration handler_time, Clock::time_point now);
  /// Takes the deliveries that wait for a worker. True when it has shrunk the prefetch, and they should be requeued.
  bool shrink(std::size_t waiting, std::size_t waiting_bytes, Clock::time_point oldest_arrived, Clock::time_point now);

 private:
  int fitting() const;
  void grow();

  int workers_;
  int most_;
  int prefetch_;
  /// The largest recent body. It decays as smaller ones arrive.
  std::size_t body_size_ = 1;
  /// Moving averages: a handler's time, and the time from one finish to the next while there is work.
  std::optional<Clock::duration> handler_time_;
  std::optional<Clock::duration> interval_;
  Clock::time_point last_finish_ = {};
};

}  // namespace twolane::detail
