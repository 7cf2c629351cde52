#pragma once

#include <functional>
#include <memory>
#include <string>

#include "handle/attempt.hpp"
#include "settle/in_flight.hpp"

namespace twolane::detail {

/// Carries plans out: publishes what follows from each attempt, and acknowledges it only when the broker has confirmed
/// all of that. It never waits. What comes after a confirm runs on the transport's thread.
///
/// A publish that fails is a new result of the attempt, and gets a new plan from `decide`.
class Settler {
 public:
  explicit Settler(const BusParts& parts);

  /// Called with the final plan, when the delivery is acknowledged or requeued.
  using Then = std::function<void(const Plan&)>;

  void settle(std::unique_ptr<Attempt> attempt, Plan&& plan, Then then = {});

  const InFlight& in_flight() const { return in_flight_; }

 private:
  struct Settlement;
  using Shared = std::shared_ptr<Settlement>;

  void carry_out(const Shared& settlement);
  void publish_follow_ups(const Shared& settlement);
  void on_follow_up(const Shared& settlement, const Outgoing& follow_up, const PublishResult& result);
  Publication waiting_publication(const Attempt& attempt, const Plan& plan) const;
  void publish_waiting_copy(const Shared& settlement);
  void publish_parked_copy(const Shared& settlement);
  void publish_fault(const Shared& settlement);
  void plan_again(const Shared& settlement, const std::string& destination, const PublishResult& failure);
  void conclude(Attempt& attempt, const Plan& plan, bool unheard = false);
  void finish(Settlement& settlement);

  const BusParts& parts_;
  const std::shared_ptr<const QueueSpec> error_queue_;
  const std::shared_ptr<const QueueSpec> suspect_queue_;
  InFlight in_flight_;
};

}  // namespace twolane::detail
