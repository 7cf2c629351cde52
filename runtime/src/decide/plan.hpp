#pragma once

// What happens to a delivery. Nothing here does I/O or keeps state, and no later stage changes a plan.

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include <twolane/detail/erasure.hpp>
#include <twolane/observer.hpp>

#include "decide/result.hpp"
#include "wire/history.hpp"

namespace twolane::detail {

struct Plan {
  enum class Step {
    /// Publish the follow-ups, if any, and acknowledge.
    complete,
    /// Run it again on the same worker.
    retry_now,
    /// Publish a copy that comes back after `wait`, and acknowledge.
    retry_by_copy,
    /// Publish a copy to the error queue, then the fault if there is one, and acknowledge.
    park,
    /// Requeue it with a nack.
    return_in_place,
    /// Publish a copy to the back of its queue, and acknowledge.
    return_by_copy,
    /// Publish a copy to the suspect queue, and acknowledge.
    quarantine,
  };

  Step step = Step::complete;
  /// Empty when there was no attempt, and so nothing to report.
  std::optional<Outcome> outcome = {};
  std::optional<Lane> lane = {};
  std::optional<Category> category = {};
  std::chrono::milliseconds wait = {};
  /// The history that a copy, or the next attempt, goes on with.
  History history = {};
  /// For `park`: tell the command's sender.
  bool fault = false;
  std::string note = {};
  /// A warning for the log, if the user's `decide` function threw.
  std::string warning = {};
  /// As in `Report`.
  bool likely_business_rule = false;
};

/// The subscription's settings that affect the plan.
struct Rules {
  const PolicySettings& policy;
  Refusal refusal = Refusal::unmapped;
  bool is_command = false;
  /// Shown to a `decide` function. Only the topic and the message need be set.
  Failure failure = {};
};

/// The state of the bus when the attempt ended.
struct Circumstances {
  /// An open circuit breaker attributes the failure to the outage.
  bool excused = false;
  /// Several different messages have failed since the subscription's last success.
  bool others_failing = false;
  bool stopping = false;
  /// False when the delivery's channel is gone, so that the broker is delivering it again.
  bool held = true;
  bool may_return_in_place = true;
  /// The time, and when the subscription's latest success began, as `History::failing_since` counts them.
  std::int64_t now = 0;
  std::int64_t last_success = 0;
};

/// `history` is as it was before the attempt.
Plan decide(const Result& result, const Rules& rules, const History& history, const Circumstances& circumstances);

/// The wait before the retry with this index, counted from zero; nothing when the schedule has run out.
std::optional<std::chrono::milliseconds> wait_before(const Retries& schedule, int retry);

}  // namespace twolane::detail
