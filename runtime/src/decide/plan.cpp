#include "decide/plan.hpp"

#include <algorithm>
#include <cmath>

namespace twolane::detail {
namespace {

using std::chrono::milliseconds;
using Kind = Result::Kind;
using Step = Plan::Step;

History after_attempt(History history) {
  ++history.attempts;
  history.starts = 0;
  return history;
}

Step way_back(const Circumstances& circumstances) {
  return circumstances.may_return_in_place || !circumstances.held ? Step::return_in_place : Step::return_by_copy;
}

Plan requeue(Step step, const Result& result, const History& history, std::string note) {
  return {.step = step,
          .outcome = Outcome::requeued,
          .lane = Lane::infrastructure,
          .category = result.kind == Kind::failed ? std::optional(result.classification.category) : std::nullopt,
          .history = history,
          .note = std::move(note)};
}

Plan park(Lane lane, Category category, const Result& result, const Rules& rules, const History& history) {
  return {.step = Step::park,
          .outcome = Outcome::parked,
          .lane = lane,
          .category = category,
          .history = history,
          .fault = rules.is_command && !result.answered};
}

/// Decides by the schedule. Uses one retry of `history`, and changes `category` when an outage outlasts its schedule.
Decision scheduled(const Result& result, const PolicySettings& policy, bool others_failing, Category& category,
                   History& history) {
  if (category == Category::transient && (policy.outlasts_outages || result.met_outage) && result.may_be_outage() &&
      history.transient_retries >= policy.transient.count &&
      (result.classification.known_outage || others_failing || history.semi_transient_retries > 0)) {
    category = Category::semi_transient;
  }
  if (category == Category::transient) return {wait_before(policy.transient, history.transient_retries++)};
  if (category == Category::semi_transient)
    return {wait_before(policy.semi_transient, history.semi_transient_retries++)};
  return Decision::park();
}

Decision last_word(const PolicySettings& policy, const Failure& failure, std::string& warning) {
  if (!policy.decide) return failure.proposed;
  try {
    const Decision decided = policy.decide(failure);
    if (decided == failure.proposed || !decided.retry_after) return decided;
    if (!failure.proposed.retry_after && failure.attempt >= FailPolicy::max_decided_attempts) return failure.proposed;
    return Decision::retry(std::clamp(*decided.retry_after, milliseconds(0), Retries::longest_wait));
  } catch (...) {
    warning = threw("the decide function, whose policy so decides,");
    return failure.proposed;
  }
}

/// Zero for a type that already says which lane it belongs in.
std::int64_t failure_hash(const Result& result) {
  if (result.thrown->domain != nullptr || result.classification.known_outage) return 0;
  const std::string way = result.exception_type + '\n' + result.thrown_at + '\n' + result.exception_message;
  return static_cast<std::int64_t>(std::hash<std::string>()(way) | 1U);
}

Plan by_policy(const Result& result, const Rules& rules, const History& before, const Circumstances& circumstances) {
  History history = after_attempt(before);
  const std::int64_t hash = failure_hash(result);
  history.same_failure = before.attempts == 0 || before.same_failure == hash ? hash : 0;
  if (before.attempts == 0) history.failing_since = circumstances.now;
  Failure failure = rules.failure;
  failure.exception = result.thrown->pointer;
  failure.attempt = history.attempts;
  failure.retries_spent = before.transient_retries + before.semi_transient_retries;
  failure.category = result.classification.category;
  failure.proposed = scheduled(result, rules.policy, circumstances.others_failing, failure.category, history);

  Plan plan = park(Lane::infrastructure, failure.category, result, rules, history);
  if (const auto wait = last_word(rules.policy, failure, plan.warning).retry_after) {
    // With a breaker even a retry with no wait goes to the back of the queue, so that it sees other messages fail too.
    const bool at_once = wait->count() == 0 && !rules.policy.breaker && !circumstances.stopping;
    plan.step = at_once ? Step::retry_now : Step::retry_by_copy;
    plan.outcome = Outcome::retried;
    plan.wait = *wait;
    plan.fault = false;
  } else if (before.attempts > 0 && history.same_failure != 0 && circumstances.last_success > history.failing_since) {
    plan.likely_business_rule = true;
    plan.note =
        "every attempt failed in the same way while other messages succeeded; if this is a business rule, throw a "
        "DomainError";
  }
  if (result.thrown->domain != nullptr) {
    plan.note = rules.refusal == Refusal::never_rejects
                    ? "the subscription is marked never_rejects, so it has no on_error mapper for this DomainError"
                    : "the subscription has no on_error mapper, so this DomainError became no rejection";
  }
  return plan;
}

}  // namespace

std::optional<milliseconds> wait_before(const Retries& schedule, int retry) {
  if (retry >= schedule.count) return std::nullopt;
  if (retry < schedule.immediate || schedule.wait.count() == 0) return milliseconds(0);
  const double wait =
      static_cast<double>(schedule.wait.count()) * std::pow(schedule.factor, retry - schedule.immediate);
  return milliseconds(std::llround(std::min(wait, static_cast<double>(schedule.cap.count()))));
}

Plan decide(const Result& result, const Rules& rules, const History& history, const Circumstances& circumstances) {
  // Follow-ups are published even if the channel is gone: the work was done, and receivers can drop duplicates by id.
  if (result.kind == Kind::handled) return {.outcome = Outcome::handled};
  if (result.kind == Kind::rejected) return {.outcome = Outcome::rejected, .lane = Lane::domain};
  if (result.kind == Kind::not_started) return {.step = way_back(circumstances), .history = history};
  if (result.kind == Kind::suspect) {
    return {.step = circumstances.held ? Step::quarantine : Step::return_in_place, .history = history};
  }

  // The attempt ended, so it did not kill the process, and a copy is no longer a suspect.
  History unspent = history;
  unspent.starts = 0;
  if (result.kind == Kind::unconfirmed) {
    return requeue(way_back(circumstances), result, unspent,
                   "the broker did not confirm what follows from it, and will deliver it again");
  }
  if (!circumstances.held) {
    // Publishing a copy would duplicate the message.
    return requeue(Step::return_in_place, result, unspent, "its channel was lost, so the broker delivers it again");
  }
  if (result.kind != Kind::failed) {
    const Lane lane = result.kind == Kind::refused ? Lane::domain : Lane::infrastructure;
    return park(lane, Category::persistent, result, rules, after_attempt(history));
  }
  if (circumstances.stopping && result.took_stop_token && result.thrown->domain == nullptr) {
    return requeue(way_back(circumstances), result, unspent, "the bus is stopping");
  }
  if (circumstances.excused && result.may_be_outage()) {
    // To the back of the queue, so that the next probe tries another message.
    return requeue(Step::return_by_copy, result, after_attempt(history), "the circuit breaker is open");
  }
  return by_policy(result, rules, history, circumstances);
}

}  // namespace twolane::detail
