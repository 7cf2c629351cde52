#include "pipeline/worker.hpp"

#include <algorithm>
#include <condition_variable>

#include "codec/text.hpp"
#include "handle/handle.hpp"
#include "intake/quarantine.hpp"
#include "settle/report.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

using namespace std::chrono_literals;

/// How long all other work waits for the broker to confirm a suspect's follow-ups.
constexpr auto longest_standstill = 2s;
/// A suspect whose follow-ups take longer goes back to its queue, so that the other suspects can run.
constexpr auto longest_wait_of_a_suspect = 5s;

Result no_taker(const Attempt& attempt) {
  return Result::unprocessable("(none)",
                               "no subscription of queue " + quote(attempt.queue.name) + " takes the topic " +
                                   quote(attempt.input.message.routing_key),
                               "remove the queue's binding to that topic, or name the topic in AlsoAccepts");
}

/// Parks a suspect none of whose runs has finished.
void park_as_killer(Attempt& attempt, int starts) {
  attempt.input.history.attempts += starts - 1;
  attempt.result = Result::unprocessable(
      "(none)", "the handler was started alone " + std::to_string(starts) +
                    " times and never finished: it kills the process, or outlasts the consumer timeout");
}

FailedMessage failed_message(const Input& input) {
  const std::hash<std::string> hash;
  return {.fingerprint = hash(input.message.properties.message_id) ^ (hash(input.message.body) << 1U),
          .first_attempt = input.history.attempts == 0};
}

/// The retries and the fault of a message that came with no trace join the trace of its first attempt.
void keep_trace(Tracer& tracer, Headers& headers) {
  constexpr std::size_t shortest_traceparent = 55;
  if (header_text(headers, header::traceparent).value_or("").size() < shortest_traceparent) tracer.inject(headers);
}

}  // namespace

void Worker::open_suspect_queue() {
  suspect_source_ = parts_.transport.open({.queue = {suspect_queue_name(parts_.options.service)},
                                           .on_backlog = [this] { scheduler_.set_suspects_queued(true); }});
}

void Worker::work(Job& job, Watchdog::Slot& slot) {
  if (job.kind == Job::Kind::quarantine) {
    run_alone(job.suspects, slot);
  } else if (job.kind == Job::Kind::errand) {
    job.errand();
  } else {
    const Arrival& arrival = job.delivery.arrival;
    std::unique_ptr<Attempt> attempt = attempt_at(job.delivery);
    if (attempt->subscriber == nullptr) {
      attempt->result = no_taker(*attempt);
    } else if (arrival.place && arrival.place->suspect) {
      prepare_ordered_suspect(*attempt);
    }
    Plan plan = run(*attempt, slot);
    job.finish = {.succeeded = plan.outcome == Outcome::handled,
                  .fetched = arrival.fetched,
                  .arrived = arrival.delivery.arrived,
                  .handler_time = attempt->handler_time,
                  .time = std::max(attempt->ended, arrival.delivery.arrived)};
    settler_.settle(std::move(attempt), std::move(plan), std::move(job.delivery.settled));
  }
  parts_.reporter.wait_for_room();
}

void Worker::give_back(Queued&& delivery) {
  std::unique_ptr<Attempt> attempt = attempt_at(delivery);
  attempt->result.kind = delivery.arrival.suspect ? Result::Kind::suspect : Result::Kind::not_started;
  if (delivery.arrival.suspect) delivery.settled = [this](const Plan&) { scheduler_.set_suspects_queued(true); };
  Plan plan = plan_for(*attempt);
  settler_.settle(std::move(attempt), std::move(plan), std::move(delivery.settled));
}

std::unique_ptr<Attempt> Worker::attempt_at(Queued& delivery) const {
  Arrival& arrival = delivery.arrival;
  const Subscriptions& subscriptions = parts_.subscriptions;
  auto attempt = std::make_unique<Attempt>(
      parts_, arrival.subscriber ? &subscriptions.subscribers()[*arrival.subscriber] : nullptr, *delivery.queue->spec,
      std::move(arrival.delivery));
  attempt->may_return_in_place = arrival.in_place;
  if (arrival.place) {
    attempt->place = arrival.place;
    attempt->held_queue = delivery.queue->held_queue;
  }
  return attempt;
}

void Worker::prepare_ordered_suspect(Attempt& attempt) {
  if (attempt.place->starts >= starts_to_park) return park_as_killer(attempt, attempt.place->starts);
  log_suspects();
  // The broker must have the acks so far, or a crash would repeat those messages after later ones of their keys.
  scheduler_.clear_the_way();
}

void Worker::log_suspects() {
  const auto now = Clock::now();
  if (now < suspects_logged_at_ + 1min) return;
  suspects_logged_at_ = now;
  parts_.reporter.notice(Level::warning,
                         "messages came back unacknowledged, as they do after a crash; each now runs alone, to find "
                         "one that kills the process");
}

std::unique_ptr<Attempt> Worker::attempt_at_suspect(Delivery&& delivery) {
  const int starts = unfinished_starts(delivery);
  const bool near_delivery_limit = !may_return_in_place(delivery, true, false);
  const std::string name(
      header_text(delivery.message->headers, header::queue).value_or("").substr(0, max_short_string));
  const WorkQueue* queue = parts_.subscriptions.queue_named(name);
  const QueueSpec& spec =
      queue != nullptr ? *queue->spec
                       : other_queues_.try_emplace(name, QueueSpec{.name = name, .declare = false}).first->second;
  const Subscriber* taker = queue != nullptr ? queue->taker_of(*delivery.message) : nullptr;

  auto attempt = std::make_unique<Attempt>(parts_, taker, spec, std::move(delivery));
  attempt->input.history.starts = starts;
  attempt->input.maybe_duplicate = true;
  // In the suspect queue a requeue would count as a run that never finished.
  attempt->may_return_in_place = false;
  attempt->patience = longest_wait_of_a_suspect;

  Result& result = attempt->result;
  if (queue == nullptr && name.starts_with(parts_.options.service + '/')) {
    // Another instance has that subscription. The name is only a header, so it must be one of the service's.
    result.kind = Result::Kind::not_started;
  } else if (queue == nullptr) {
    result =
        Result::unprocessable("(none)", "a suspect from queue " + quote(name) + ", which this service does not read");
  } else if (taker == nullptr) {
    result = no_taker(*attempt);
  } else if (starts >= starts_to_park) {
    park_as_killer(*attempt, starts);
  } else if (near_delivery_limit) {
    // A fresh copy carries the number of its runs in a header, and the broker counts from zero again.
    result.kind = Result::Kind::suspect;
  }
  return attempt;
}

Plan Worker::run(Attempt& attempt, Watchdog::Slot& slot) {
  if (attempt.result.kind != Result::Kind::handled) return plan_for(attempt);
  for (;;) {
    Plan plan = run_once(attempt, slot);
    if (plan.step != Plan::Step::retry_now) return plan;
    parts_.reporter.report(report_of(attempt, plan));
    attempt.restart(plan.history);
  }
}

Plan Worker::run_once(Attempt& attempt, Watchdog::Slot& slot) {
  Tracer* const tracer = parts_.options.tracer.get();
  Context context(attempt);
  attempt.stop = &watchdog_.bus_stop();
  const std::unique_ptr<Tracer::Span> span = tracer != nullptr ? tracer->start_attempt(context) : nullptr;
  handle(attempt, context, slot);
  Plan plan = plan_for(attempt);
  if (plan.outcome == Outcome::handled)
    successes_.note(attempt.subscriber->index, attempt.ended - attempt.handler_time);
  if (span) {
    if (plan.lane) keep_trace(*tracer, attempt.input.message.headers);
    span->end(report_of(attempt, plan));
  }
  return plan;
}

Plan Worker::plan_for(Attempt& attempt) {
  const Result& result = attempt.result;
  Circumstances circumstances;
  // A completed attempt has the same plan in all circumstances, and finding them out takes locks.
  if (result.kind != Result::Kind::handled && result.kind != Result::Kind::rejected) {
    const bool stopping = watchdog_.stop_requested();
    if (result.may_be_outage() && !(stopping && result.took_stop_token)) {
      circumstances = scheduler_.failed(*attempt.subscriber, failed_message(attempt.input));
      successes_.tell(attempt.subscriber->index, circumstances);
    }
    circumstances.stopping = stopping;
    circumstances.held = parts_.transport.holds(attempt.receipt);
    // A blocked connection would not take a copy.
    circumstances.may_return_in_place =
        attempt.may_return_in_place || (!attempt.patience && !attempt.place && parts_.transport.state().blocked);
  }
  Plan plan = decide(result, attempt.rules(), attempt.input.history, circumstances);

  const auto warn = [&](const std::string& text) {
    parts_.reporter.notice(Level::error, "topic " + quote(attempt.topic()) + ": " + text);
  };
  std::ranges::for_each(result.classification.warnings, warn);
  if (!plan.warning.empty()) warn(plan.warning);
  return plan;
}

void Worker::run_alone(std::vector<Queued>& suspects, Watchdog::Slot& slot) {
  if (!suspects.empty()) log_suspects();
  // Nothing else runs while they are moved, since a crash between a copy and its ack duplicates the message.
  std::vector<std::pair<std::unique_ptr<Attempt>, Plan>> settlements;
  for (Queued& suspect : suspects) {
    std::unique_ptr<Attempt> attempt = attempt_at(suspect);
    attempt->result.kind = Result::Kind::suspect;
    Plan plan = plan_for(*attempt);
    settlements.emplace_back(std::move(attempt), std::move(plan));
  }
  if (!settle_alone(std::exchange(settlements, {})) || watchdog_.stop_requested()) return;
  if (!scheduler_.clear_the_way()) return;

  std::optional<Delivery> delivery = parts_.transport.fetch(suspect_source_);
  if (!delivery) {
    scheduler_.set_suspects_queued(false);
    return;
  }
  std::unique_ptr<Attempt> attempt = attempt_at_suspect(std::move(*delivery));
  Plan plan = run(*attempt, slot);
  settlements.emplace_back(std::move(attempt), std::move(plan));
  settle_alone(std::move(settlements));
}

bool Worker::settle_alone(std::vector<std::pair<std::unique_ptr<Attempt>, Plan>> settlements) {
  if (settlements.empty()) return true;
  struct Progress {
    std::mutex mutex;
    std::condition_variable settled;
    std::size_t open = 0;
    bool held_up = false;
  };
  const auto progress = std::make_shared<Progress>();
  progress->open = settlements.size();
  for (auto& [attempt, plan] : settlements) {
    settler_.settle(std::move(attempt), std::move(plan), [this, progress](const Plan&) {
      const std::lock_guard lock(progress->mutex);
      if (--progress->open > 0) return;
      progress->settled.notify_one();
      if (progress->held_up) scheduler_.set_suspects_held_up(false);
    });
  }
  std::unique_lock lock(progress->mutex);
  progress->held_up = !progress->settled.wait_for(lock, longest_standstill, [&] { return progress->open == 0; });
  if (progress->held_up) scheduler_.set_suspects_held_up(true);
  return !progress->held_up;
}

}  // namespace twolane::detail
