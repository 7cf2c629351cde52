#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <stop_token>
#include <vector>

#include <twolane/bus.hpp>

#include "handle/attempt.hpp"

namespace twolane::detail {

/// Watches the running handlers. It signals their stop tokens at a `Timeout` or a stop, and logs the slow ones.
class Watchdog {
 public:
  /// What one worker is running. Only that worker calls `begin` and `end`.
  class Slot {
   public:
    explicit Slot(Watchdog& watchdog) : watchdog_(watchdog) {}

    /// Gives an attempt with a `Timeout` a stop token of its own.
    void begin(Attempt& attempt, Clock::time_point now);
    /// True when the attempt ran past its `Timeout`.
    bool end();

   private:
    friend class Watchdog;

    Watchdog& watchdog_;
    mutable std::mutex mutex_;
    const Attempt* attempt_ = nullptr;
    Clock::time_point began_;
    /// It is slow once it has run for the first of these, and is logged at the second, which doubles each time.
    Clock::duration slow_after_ = {};
    Clock::duration log_after_ = {};
    /// For an attempt with a `Timeout`. The others share the bus's.
    std::optional<std::stop_source> own_stop_;
    bool timed_out_ = false;
  };

  explicit Watchdog(const BusParts& parts);

  Slot& slot(int worker) { return slots_[worker]; }
  void tick(Clock::time_point now);
  void request_stop();
  bool stop_requested() const { return stop_.stop_requested(); }
  const std::stop_source& bus_stop() const { return stop_; }

  /// How many workers are in a handler.
  int running() const;
  std::vector<Health::SlowHandler> slow_handlers(Clock::time_point now) const;

 private:
  const BusParts& parts_;
  std::stop_source stop_;
  std::deque<Slot> slots_;
};

}  // namespace twolane::detail
