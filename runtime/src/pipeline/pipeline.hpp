#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "handle/watchdog.hpp"
#include "pipeline/bus_parts.hpp"
#include "pipeline/worker.hpp"
#include "schedule/scheduler.hpp"
#include "settle/settler.hpp"

namespace twolane::detail {

/// The subscribing half of a bus, from one start to its stop: the stages of a delivery, and their threads.
/// To stop it: `begin_stop`, `drain`, close the transport, `join`.
class Pipeline {
 public:
  explicit Pipeline(const BusParts& parts) : parts_(parts) {}

  /// Throws `ConnectionError`, and has then run no handler.
  void start(Drive drive);
  /// For `Drive::by_hand`: does one job on the calling thread. False when there was none.
  bool step();

  void begin_stop();
  /// Waits for the running handlers, and then for the broker. Returns the time at which to give up on the broker.
  Clock::time_point drain();
  void join();

  std::size_t in_flight() const { return watchdog_.running() + settler_.in_flight().count(); }
  bool stopping() const { return watchdog_.stop_requested(); }
  const Scheduler& scheduler() const { return scheduler_; }
  const Watchdog& watchdog() const { return watchdog_; }

 private:
  void every_tick(const std::function<void()>& action);
  void await_last_deliveries(Clock::time_point deadline);

  const BusParts& parts_;
  Watchdog watchdog_{parts_};
  Settler settler_{parts_};
  Scheduler scheduler_{parts_, [this](Queued&& delivery) { worker_.give_back(std::move(delivery)); }};
  Worker worker_{parts_, scheduler_, settler_, watchdog_};

  std::mutex mutex_;
  std::condition_variable ended_changed_;
  bool ended_ = false;
  bool has_workers_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace twolane::detail
