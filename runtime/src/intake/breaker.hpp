#pragma once

#include <optional>

#include <twolane/fail_policy.hpp>

#include "intake/recent_failures.hpp"

namespace twolane::detail {

/// The circuit breaker's states. It has no clock and no lock.
///
/// Rejections and persistent failures say nothing about the service either way, so it is not told of them.
class Breaker {
 public:
  using Time = RecentFailures::Time;

  static constexpr const char* opened_notice = "the circuit breaker is open; consuming has stopped";
  static constexpr const char* closed_notice = "the circuit breaker is closed again";

  explicit Breaker(const CircuitBreaker& settings)
      : settings_(settings), recent_(settings.threshold, settings.window) {}

  bool open() const { return open_; }
  /// While it is open, one message may be tried from this time on.
  Time probe_at() const { return probe_at_; }

  /// A probe with no message to try closes it, until the next failure or success says more: while another instance
  /// consumes, no probe would ever find one.
  void found_nothing() { open_ = false; }
  void succeeded(bool as_probe);
  /// True when the failure is attributed to the outage, so that it uses no retry.
  bool failed(const FailedMessage& message, Time now);

 private:
  CircuitBreaker settings_;
  RecentFailures recent_;
  bool open_ = false;
  /// When it first opened in this outage. Closing because the queue is empty does not end the outage.
  std::optional<Time> outage_began_;
  Time last_failure_ = {};
  Time probe_at_ = {};
};

}  // namespace twolane::detail
