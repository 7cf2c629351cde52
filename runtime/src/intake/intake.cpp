#include "intake/intake.hpp"

#include <algorithm>

#include "intake/quarantine.hpp"

namespace twolane::detail {
namespace {

/// In a quick stop, or the stop of a bus with one worker, closing the connection requeues the waiting deliveries, which
/// keeps their order.
constexpr std::chrono::seconds quick_stop{1};

}  // namespace

Intake::Intake(const Settings& settings)
    : settings_(settings),
      sizer_(settings.workers),
      fetch_mode_(settings.longest_wait),
      breaker_(settings.breaker),
      told_prefetch_(prefetch()) {}

void Intake::start() { started_ = true; }

void Intake::stop(Clock::time_point now) {
  if (!stopped_at_) stopped_at_ = now_ = now;
  give_back_at_stop();
}

void Intake::tick(Clock::time_point now) {
  now_ = now;
  if (stopped_at_) {
    give_back_at_stop();
    return;
  }
  if (has_suspects() && fetch_mode_.is_overdue(suspects_.front().delivery.arrived, now)) give_back_suspects();
  if (waiting_.empty()) return;
  if (fetch_mode_.is_overdue(waiting_.front().delivery.arrived, now)) {
    fetch_mode_.turn_on(now);
    actions_.notices.emplace_back(Level::info, "deliveries waited too long; fetching one at a time");
    give_back_waiting();
  } else {
    shrink_prefetch(now);
  }
}

void Intake::receive(Arrival&& arrival) {
  const Delivery& delivery = arrival.delivery;
  const Clock::time_point arrived = delivery.arrived;
  const std::size_t bytes = delivery.message->body.size();
  arrival.suspect = is_suspect(delivery, settings_.counts_returns);
  arrival.in_place = may_return_in_place(delivery, settings_.counts_returns, settings_.order_matters);
  sizer_.arrived(bytes);
  const bool wanted = arrival.fetched || wants_push();
  if (arrival.suspect) {
    suspects_.push_back(std::move(arrival));
  } else {
    waiting_bytes_ += bytes;
    waiting_.push_back(std::move(arrival));
  }
  if (stopped_at_) {
    give_back_at_stop();
  } else if (!wanted) {
    give_back_waiting();
  } else if (waiting_bytes_ > PrefetchSizer::byte_budget) {
    shrink_prefetch(arrived);
  }
}

void Intake::shares_queue() {
  if (!stopped_at_ && std::cmp_greater(waiting_.size(), prefetch())) give_back_waiting();
}

void Intake::lose(std::optional<Clock::duration> timed_out_after, Clock::time_point now) {
  waiting_.clear();
  waiting_bytes_ = 0;
  suspects_.clear();
  if (timed_out_after) fetch_mode_.timed_out_after(*timed_out_after, now);
}

Intake::Work Intake::work() const {
  if (stopped_at_) return Work::none;
  if (!waiting_.empty()) return Work::run;
  if (fetching_ || has_suspects() || fetched_unsettled_ >= prefetch()) return Work::none;
  if (breaker_open()) return fetched_running_ == 0 && now_ >= breaker_->probe_at() ? Work::fetch : Work::none;
  return fetch_mode_.on() ? Work::fetch : Work::none;
}

Arrival Intake::take() {
  Arrival arrival = std::move(waiting_.front());
  waiting_.pop_front();
  waiting_bytes_ -= arrival.delivery.message->body.size();
  if (arrival.fetched) {
    ++fetched_running_;
    ++fetched_unsettled_;
  }
  return arrival;
}

void Intake::finished(const Finish& finish) {
  if (finish.fetched) --fetched_running_;
  if (!settings_.prefetch) sizer_.finished(finish.arrived, finish.handler_time, finish.time);
  if (!finish.succeeded || !breaker_) return;
  const bool was_open = breaker_->open();
  breaker_->succeeded(finish.fetched);
  if (was_open && !breaker_->open()) actions_.notices.emplace_back(Level::info, Breaker::closed_notice);
}

bool Intake::failed(const FailedMessage& message, Clock::time_point now) {
  if (!breaker_) return false;
  const bool was_open = breaker_->open();
  const bool excused = breaker_->failed(message, now);
  if (!was_open && breaker_->open()) {
    actions_.notices.emplace_back(Level::error, Breaker::opened_notice);
    give_back_waiting();
  }
  return excused;
}

void Intake::end_fetch(std::optional<Arrival> arrival, Clock::time_point now) {
  fetching_ = false;
  if (arrival) {
    fetch_mode_.fetched(prefetch() + settings_.workers, now);
    arrival->fetched = true;
    receive(std::move(*arrival));
    return;
  }
  fetch_mode_.found_nothing();
  if (breaker_open() && now >= breaker_->probe_at()) {
    breaker_->found_nothing();
    actions_.notices.emplace_back(Level::info, "the circuit breaker found no message to probe with; consuming again");
  }
}

std::optional<Clock::time_point> Intake::next_probe() const {
  return breaker_open() ? std::optional(breaker_->probe_at()) : std::nullopt;
}

bool Intake::has_actions() const {
  return pushing_ != wants_push() || told_prefetch_ != prefetch() || !actions_.give_back.empty() ||
         !actions_.notices.empty() || actions_.count_other_consumers;
}

Intake::Actions Intake::take_actions() {
  if (std::exchange(pushing_, wants_push()) != wants_push()) actions_.push = pushing_;
  if (std::exchange(told_prefetch_, prefetch()) != prefetch()) actions_.prefetch = told_prefetch_;
  return std::exchange(actions_, {});
}

void Intake::shrink_prefetch(Clock::time_point now) {
  if (settings_.prefetch) return;
  const bool over_budget = waiting_bytes_ > PrefetchSizer::byte_budget;
  if (!sizer_.shrink(waiting_.size(), waiting_bytes_, waiting_.front().delivery.arrived, now)) return;
  // Requeuing changes the order. Do it only if another instance consumes the queue, when there is no order anyway.
  if (settings_.order_matters && !over_budget) {
    if (now < count_at_) return;
    count_at_ = now + PrefetchSizer::long_wait;
    actions_.count_other_consumers = true;
    return;
  }
  // A copy would keep its body in memory until the broker confirms it.
  for (Arrival& arrival : waiting_) {
    arrival.in_place = arrival.in_place || (over_budget && !arrival.delivery.redelivered);
  }
  give_back_waiting();
}

void Intake::give_back_waiting() {
  for (Arrival& arrival : waiting_) {
    // An open breaker changes the order anyway, so there is no reason to make suspects.
    if (breaker_open() && !settings_.counts_returns) arrival.in_place = false;
    actions_.give_back.push_back(std::move(arrival));
  }
  waiting_.clear();
  waiting_bytes_ = 0;
}

void Intake::give_back_suspects() { std::ranges::move(take_suspects(), std::back_inserter(actions_.give_back)); }

void Intake::give_back_at_stop() {
  give_back_suspects();
  if (now_ > *stopped_at_ + quick_stop && !settings_.order_matters) {
    give_back_waiting();
    return;
  }
  for (Arrival& arrival : std::exchange(waiting_, {})) {
    if (arrival.in_place) {
      waiting_.push_back(std::move(arrival));
    } else {
      actions_.give_back.push_back(std::move(arrival));
    }
  }
}

}  // namespace twolane::detail
