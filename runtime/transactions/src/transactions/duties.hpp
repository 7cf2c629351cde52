#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <thread>

#include "transactions/clean_up.hpp"
#include "transactions/relay.hpp"
#include "transactions/store.hpp"
#include "transport/descriptor.hpp"

namespace twolane::detail {

/// Runs the relay and the clean-up for one bus, on one thread and one connection of their own.
class Duties final : public Companion {
 public:
  Duties(Store& store, const BusParts& parts, Drive drive);

  /// From any thread: this process has written to the outbox, and may commit soon.
  void expect_commit();
  /// The clean-up follows the database's clock, so a bus with a virtual one only relays.
  bool step() override;
  void stop(Clock::time_point deadline) override;

 private:
  void serve();
  /// Does what is due, and returns when to look again.
  Clock::time_point work();
  /// What this process committed just before its stop should not wait for the next start.
  void relay_the_rest();
  void connect();
  void wait_until(Clock::time_point time);
  /// False when `action` threw. The connection is then closed.
  template <class Action>
  bool guarded(const Action& action);

  Store& store_;
  const BusParts& parts_;
  Relay relay_{parts_};
  std::unique_ptr<DatabaseConnection> connection_;
  std::optional<CleanUp> clean_up_;
  bool failing_ = false;

  Bell bell_;
  std::atomic<bool> has_sent_ = false;
  std::atomic<bool> expects_commit_ = false;
  std::atomic<Clock::time_point> stop_by_ = Clock::time_point::max();
  std::thread thread_;
};

}  // namespace twolane::detail
