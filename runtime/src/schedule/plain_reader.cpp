#include "schedule/plain_reader.hpp"

#include <algorithm>

#include "intake/quarantine.hpp"

namespace twolane::detail {

PlainReader::PlainReader(const BusParts& parts, const WorkQueue& queue, OnEvent on_event)
    : QueueReader(parts, queue, std::move(on_event)),
      intake_({.workers = workers(),
               .prefetch =
                   parts.options.prefetch == automatic_prefetch ? std::nullopt : std::optional(parts.options.prefetch),
               .longest_wait = parts.options.max_delivery_wait,
               .breaker = queue.breaker(),
               .counts_returns = counts_returns(*queue.spec),
               .order_matters = parts.options.concurrency == 1}) {}

void PlainReader::open() {
  auto on_deliveries = [this](std::vector<Delivery>& deliveries) {
    on_event_([&] {
      for (Delivery& delivery : deliveries) {
        intake_.receive(arrival_of(std::move(delivery)));
      }
    });
  };
  auto on_lost = [this](std::optional<Clock::duration> timed_out_after) {
    on_event_([&] { intake_.lose(timed_out_after, parts_.transport.now()); });
  };
  auto on_other_consumers = [this](int count) {
    // One answer may count a consumer of ours whose last acks the broker has not seen yet.
    if (std::exchange(saw_others_, count > 0) && count > 0) on_event_([this] { intake_.shares_queue(); });
  };
  source_ = parts_.transport.open({.queue = *queue_.spec,
                                   .prefetch = intake_.prefetch(),
                                   .on_deliveries = on_deliveries,
                                   .on_lost = on_lost,
                                   .commands = queue_.commands(),
                                   .on_other_consumers = on_other_consumers});
}

void PlainReader::act(Deferred& deferred) {
  if (!intake_.has_actions()) return;
  Intake::Actions actions = intake_.take_actions();
  if (actions.push) parts_.transport.set_flow(source_, *actions.push);
  if (actions.prefetch) parts_.transport.set_prefetch(source_, *actions.prefetch);
  // Under a larger prefetch, what is requeued would come straight back.
  if (!actions.give_back.empty()) parts_.transport.enforce_prefetch(source_);
  if (actions.count_other_consumers) parts_.transport.count_other_consumers(source_);
  for (Arrival& arrival : actions.give_back) {
    deferred.give_back.push_back({&queue_, std::move(arrival)});
  }
  for (const auto& [level, text] : actions.notices) {
    notice(level, text);
  }
}

bool PlainReader::has_job(const Turns& turns) const {
  switch (intake_.work()) {
    case Intake::Work::run:
      return has_room(turns, intake_.next());
    case Intake::Work::fetch:
      return std::ranges::any_of(queue_.subscribers,
                                 [&](const Subscriber* each) { return turns.has_room(each->index); });
    default:
      return false;
  }
}

void PlainReader::take_job(const Turns& /*turns*/, Job& job) {
  if (intake_.work() == Intake::Work::fetch) {
    intake_.begin_fetch();
    job.kind = Job::Kind::errand;
    job.errand = [this] { fetch(); };
    return;
  }
  job.delivery.queue = &queue_;
  job.delivery.arrival = intake_.take();
  if (job.delivery.arrival.fetched) {
    job.delivery.settled = [this](const Plan&) { on_event_([this] { intake_.fetched_settled(); }); };
  }
}

void PlainReader::take_alone(Job& job) {
  for (Arrival& suspect : intake_.take_suspects()) {
    job.suspects.push_back({&queue_, std::move(suspect)});
  }
}

void PlainReader::fetch() {
  std::optional<Arrival> arrival;
  if (auto delivery = parts_.transport.fetch(source_)) arrival = arrival_of(std::move(*delivery));
  on_event_([&] { intake_.end_fetch(std::move(arrival), parts_.transport.now()); });
}

}  // namespace twolane::detail
