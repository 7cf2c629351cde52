#include "schedule/scheduler.hpp"

#include <algorithm>

#include "codec/text.hpp"
#include "intake/quarantine.hpp"

namespace twolane::detail {
namespace {

/// This many different messages, failing within this time and with no success between, are taken for an outage.
constexpr int messages_in_an_outage = 3;
constexpr std::chrono::minutes outage_window{5};

Intake::Settings intake_settings(const WorkQueue& queue, const BusOptions& options) {
  int workers = 0;
  for (const Subscriber* subscriber : queue.subscribers) {
    workers = std::min(workers + subscriber->workers, options.concurrency);
  }
  return {.workers = workers,
          .prefetch = options.prefetch == automatic_prefetch ? std::nullopt : std::optional(options.prefetch),
          .longest_wait = options.max_delivery_wait,
          .breaker = queue.breaker(),
          .counts_returns = counts_returns(*queue.spec),
          .order_matters = options.concurrency == 1};
}

std::vector<int> limits_of(const Subscriptions& subscriptions) {
  std::vector<int> limits;
  for (const Subscriber& subscriber : subscriptions.subscribers()) {
    limits.push_back(subscriber.workers);
  }
  return limits;
}

std::string name_in_log(const WorkQueue& queue) {
  return queue.subscribers.size() == 1 ? "topic " + quote(queue.subscribers.front()->subscription.topic)
                                       : "queue " + quote(queue.spec->name);
}

}  // namespace

/// Holds the scheduler's lock. Giving a delivery back may call the scheduler again, so that waits for the unlock.
class Scheduler::Change {
 public:
  explicit Change(Scheduler& scheduler) : lock(scheduler.mutex_), scheduler_(scheduler) {}
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;
  ~Change() { unlock(); }

  void unlock() {
    lock.unlock();
    for (; wakes > 0; --wakes) {
      scheduler_.work_.notify_one();
    }
    for (Queued& delivery : give_back) {
      scheduler_.give_back_(std::move(delivery));
    }
    give_back.clear();
  }

  std::unique_lock<std::mutex> lock;
  std::vector<Queued> give_back;
  /// How many sleeping workers could find a job.
  int wakes = 0;

 private:
  Scheduler& scheduler_;
};

Scheduler::Scheduler(const BusParts& parts, std::function<void(Queued&&)> give_back)
    : parts_(parts),
      give_back_(std::move(give_back)),
      queue_of_(parts.subscriptions.subscribers().size()),
      failures_(queue_of_.size(), RecentFailures(messages_in_an_outage, outage_window)),
      turns_(parts.subscriptions.queues().size(), limits_of(parts.subscriptions)) {
  for (const WorkQueue& queue : parts.subscriptions.queues()) {
    for (const Subscriber* subscriber : queue.subscribers) {
      queue_of_[subscriber->index] = readings_.size();
    }
    readings_.push_back({queue, Intake(intake_settings(queue, parts.options))});
  }
}

void Scheduler::start() {
  for (std::size_t queue = 0; queue < readings_.size(); ++queue) {
    auto on_deliveries = [this, queue](std::vector<Delivery>& deliveries) {
      Change change(*this);
      for (Delivery& delivery : deliveries) {
        readings_[queue].intake.receive(arrival_of(queue, std::move(delivery)));
      }
      update(change, queue);
    };
    auto on_lost = [this, queue](std::optional<Clock::duration> timed_out_after) {
      Change change(*this);
      readings_[queue].intake.lose(timed_out_after, parts_.transport.now());
      update(change, queue);
    };
    const SourceId source = parts_.transport.open({.queue = *readings_[queue].queue.spec,
                                                   .prefetch = readings_[queue].intake.prefetch(),
                                                   .on_deliveries = on_deliveries,
                                                   .on_lost = on_lost,
                                                   .commands = readings_[queue].queue.commands()});
    const std::lock_guard lock(mutex_);
    readings_[queue].source = source;
  }
  {
    Change change(*this);
    opened_ = true;
    update_alone(change);
  }
  parts_.transport.sync();
}

void Scheduler::stop() {
  Change change(*this);
  stopped_ = true;
  for (std::size_t queue = 0; queue < readings_.size(); ++queue) {
    readings_[queue].intake.stop(parts_.transport.now());
    update(change, queue);
  }
  work_.notify_all();
}

void Scheduler::tick() {
  Change change(*this);
  const auto now = parts_.transport.now();
  for (std::size_t queue = 0; queue < readings_.size(); ++queue) {
    readings_[queue].intake.tick(now);
    update(change, queue);
  }
}

void Scheduler::next(std::optional<Job>& job, bool wait) {
  Change change(*this);
  if (job) end(change, *job);
  job.reset();
  while (!stopped_) {
    take(change, job);
    if (job || !wait) return;
    if (change.give_back.empty()) {
      // This worker found no job, so no other would.
      change.wakes = 0;
      work_.wait(change.lock);
    } else {
      change.unlock();
      change.lock.lock();
    }
  }
}

void Scheduler::end(const Job& job) {
  Change change(*this);
  end(change, job);
}

bool Scheduler::wait_until_idle(Clock::duration limit) {
  std::unique_lock lock(mutex_);
  return idle_.wait_for(lock, limit, [this] { return turns_.running() == 0; });
}

void Scheduler::fetch(std::size_t queue) {
  std::optional<Arrival> arrival;
  if (auto delivery = parts_.transport.fetch(readings_[queue].source))
    arrival = arrival_of(queue, std::move(*delivery));
  Change change(*this);
  readings_[queue].intake.end_fetch(std::move(arrival), parts_.transport.now());
  // The worker that fetched it is free, and the message must not wait.
  update(change, queue, true);
}

void Scheduler::fetched_settled(std::size_t queue) {
  Change change(*this);
  readings_[queue].intake.fetched_settled();
  update(change, queue);
}

Circumstances Scheduler::failed(const Subscriber& subscriber, const FailedMessage& message) {
  Change change(*this);
  const auto now = parts_.transport.now();
  const std::size_t queue = queue_of_[subscriber.index];
  const bool excused = subscriber.policy.settings().breaker && readings_[queue].intake.failed(message, now);
  update(change, queue);
  return {.excused = excused, .others_failing = failures_[subscriber.index].add(message, now)};
}

void Scheduler::set_suspects_queued(bool queued) {
  Change change(*this);
  suspects_queued_ = queued;
  update_alone(change);
}

void Scheduler::set_suspects_held_up(bool held_up) {
  Change change(*this);
  suspects_held_up_ = held_up;
  update_alone(change);
}

std::vector<Health::Breaker> Scheduler::breakers() const {
  const std::lock_guard lock(mutex_);
  std::vector<Health::Breaker> states;
  for (const Subscriber& subscriber : parts_.subscriptions.subscribers()) {
    if (!subscriber.policy.settings().breaker) continue;
    const Intake& intake = readings_[queue_of_[subscriber.index]].intake;
    states.push_back({std::string(subscriber.subscription.topic), intake.breaker_open()});
  }
  return states;
}

std::optional<Clock::time_point> Scheduler::next_due() const {
  const std::lock_guard lock(mutex_);
  std::optional<Clock::time_point> first;
  for (const Reading& reading : readings_) {
    if (const auto due = reading.intake.next_probe(); due && (!first || *due < *first)) first = due;
  }
  return first;
}

Arrival Scheduler::arrival_of(std::size_t queue, Delivery&& delivery) const {
  const Subscriber* taker = readings_[queue].queue.taker_of(*delivery.message);
  return {std::move(delivery), taker != nullptr ? std::optional(taker->index) : std::nullopt};
}

bool Scheduler::can_work(const Reading& reading) const {
  switch (reading.intake.work()) {
    case Intake::Work::run: {
      const std::optional<std::size_t>& subscriber = reading.intake.next().subscriber;
      return !subscriber || turns_.has_room(*subscriber);
    }
    case Intake::Work::fetch:
      return std::ranges::any_of(reading.queue.subscribers,
                                 [this](const Subscriber* each) { return turns_.has_room(each->index); });
    default:
      return false;
  }
}

void Scheduler::take(Change& change, std::optional<Job>& job) {
  if (turns_.begin_alone()) {
    job = {Job::Kind::alone};
    for (std::size_t queue = 0; queues_with_suspects_ > 0; ++queue) {
      for (Arrival& suspect : readings_[queue].intake.take_suspects()) {
        job->suspects.push_back({queue, std::move(suspect)});
      }
      suspects_queued_ = true;
      update(change, queue);
    }
    return;
  }
  while (const std::optional<std::size_t> queue = turns_.next_queue()) {
    Intake& intake = readings_[*queue].intake;
    if (!can_work(readings_[*queue])) continue;
    if (intake.work() == Intake::Work::run) {
      job = {Job::Kind::run, {*queue, intake.take()}};
    } else {
      intake.begin_fetch();
      job = {Job::Kind::fetch, {*queue}};
    }
    turns_.begin(job->delivery.arrival.subscriber);
    // If it has more, it goes to the back of the line and wakes the next worker.
    update(change, *queue);
    return;
  }
}

void Scheduler::end(Change& change, const Job& job) {
  const std::optional<std::size_t>& subscriber = job.delivery.arrival.subscriber;
  turns_.end(subscriber);
  if (job.kind == Job::Kind::run) {
    if (job.finish.succeeded) failures_[*subscriber].clear();
    readings_[job.delivery.queue].intake.finished(job.finish);
    update(change, job.delivery.queue);
  } else if (job.kind == Job::Kind::alone) {
    work_.notify_all();
  }
  if (stopped_) idle_.notify_all();
}

void Scheduler::update(Change& change, std::size_t queue, bool first_in_line) {
  Reading& reading = readings_[queue];
  if (reading.intake.has_actions()) {
    Intake::Actions actions = reading.intake.take_actions();
    if (actions.push) parts_.transport.set_flow(reading.source, *actions.push);
    if (actions.prefetch) parts_.transport.set_prefetch(reading.source, *actions.prefetch);
    for (Arrival& arrival : actions.give_back) {
      change.give_back.push_back({queue, std::move(arrival)});
    }
    for (const auto& [level, text] : actions.notices) {
      parts_.reporter.notice(level, name_in_log(reading.queue) + ": " + text);
    }
  }
  if (const bool has_suspects = reading.intake.has_suspects(); has_suspects != reading.had_suspects) {
    reading.had_suspects = has_suspects;
    queues_with_suspects_ += has_suspects ? 1 : -1;
    update_alone(change);
  }
  if (can_work(reading) && turns_.line_up(queue, first_in_line)) ++change.wakes;
}

void Scheduler::update_alone(Change& change) {
  const bool wanted = opened_ && !suspects_held_up_ && (suspects_queued_ || queues_with_suspects_ > 0);
  turns_.want_alone(wanted);
  work_.notify_all();
  // What an earlier process left in the suspect queue runs before anything is prefetched: each crash would count a
  // return against every prefetched message.
  if (!opened_ || wanted || std::exchange(flowing_, true)) return;
  for (std::size_t queue = 0; queue < readings_.size(); ++queue) {
    readings_[queue].intake.start();
    update(change, queue);
  }
}

}  // namespace twolane::detail
