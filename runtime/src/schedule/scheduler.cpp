#include "schedule/scheduler.hpp"

#include <algorithm>

#include "schedule/ordered_reader.hpp"
#include "schedule/plain_reader.hpp"

namespace twolane::detail {
namespace {

/// This many different messages, failing within this time and with no success between, are taken for an outage.
constexpr int messages_in_an_outage = 3;
constexpr std::chrono::minutes outage_window{5};

std::vector<int> limits_of(const Subscriptions& subscriptions) {
  std::vector<int> limits;
  for (const Subscriber& subscriber : subscriptions.subscribers()) {
    limits.push_back(subscriber.workers);
  }
  return limits;
}

}  // namespace

/// Holds the scheduler's lock, and runs the deferred work after releasing it.
class Scheduler::Change {
 public:
  explicit Change(Scheduler& scheduler) : lock(scheduler.mutex_), scheduler_(scheduler) {}
  Change(const Change&) = delete;
  Change& operator=(const Change&) = delete;
  ~Change() { unlock(); }

  void unlock() {
    const bool gives_back = !deferred.give_back.empty();
    if (gives_back) scheduler_.given_back_.add(std::exchange(deferred.give_back, {}));
    lock.unlock();
    for (; wakes > 0; --wakes) {
      scheduler_.work_.notify_one();
    }
    if (gives_back) scheduler_.given_back_.run();
    for (Publication& publication : std::exchange(deferred.publish, {})) {
      scheduler_.parts_.transport.publish(std::move(publication));
    }
  }

  std::unique_lock<std::mutex> lock;
  Deferred deferred;
  /// How many sleeping workers could find a job.
  int wakes = 0;

 private:
  Scheduler& scheduler_;
};

Scheduler::Scheduler(const BusParts& parts, std::function<void(Queued&&)> give_back)
    : parts_(parts),
      given_back_(std::move(give_back)),
      queue_of_(parts.subscriptions.subscribers().size()),
      failures_(queue_of_.size(), RecentFailures(messages_in_an_outage, outage_window)),
      turns_(parts.subscriptions.queues().size(), limits_of(parts.subscriptions)) {
  for (const WorkQueue& queue : parts.subscriptions.queues()) {
    const std::size_t index = readers_.size();
    for (const Subscriber* subscriber : queue.subscribers) {
      queue_of_[subscriber->index] = index;
    }
    auto on_event = [this, index](const std::function<void()>& event) {
      Change change(*this);
      event();
      update(change, index);
    };
    if (queue.held_queue) {
      readers_.push_back(std::make_unique<OrderedReader>(parts, queue, on_event));
    } else {
      readers_.push_back(std::make_unique<PlainReader>(parts, queue, on_event));
    }
  }
}

void Scheduler::start() {
  for (const auto& reader : readers_) {
    reader->open();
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
  for (std::size_t queue = 0; queue < readers_.size(); ++queue) {
    readers_[queue]->stop(parts_.transport.now());
    update(change, queue);
  }
  work_.notify_all();
}

void Scheduler::tick() {
  Change change(*this);
  const auto now = parts_.transport.now();
  for (std::size_t queue = 0; queue < readers_.size(); ++queue) {
    readers_[queue]->tick(now);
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
    if (change.deferred.empty()) {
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
  const bool idle = idle_.wait_for(lock, limit, [this] {
    return turns_.running() == 0 && std::ranges::all_of(readers_, &QueueReader::has_stopped);
  });
  lock.unlock();
  if (idle) given_back_.wait_until_empty();
  return idle;
}

Circumstances Scheduler::failed(const Subscriber& subscriber, const FailedMessage& message) {
  Change change(*this);
  const auto now = parts_.transport.now();
  const std::size_t queue = queue_of_[subscriber.index];
  const bool excused = subscriber.policy.settings().breaker && readers_[queue]->failed(message, now);
  update(change, queue);
  return {.excused = excused, .others_failing = failures_[subscriber.index].add(message, now)};
}

bool Scheduler::clear_the_way() {
  parts_.transport.pause();
  const std::lock_guard lock(mutex_);
  paused_ = true;
  return std::ranges::none_of(queues_with_suspects_,
                              [this](std::size_t queue) { return readers_[queue]->has_suspects_to_move(); });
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
    states.push_back(
        {std::string(subscriber.subscription.topic), readers_[queue_of_[subscriber.index]]->breaker_open()});
  }
  return states;
}

std::optional<Clock::time_point> Scheduler::earliest(std::optional<Clock::time_point> (QueueReader::*time)()
                                                         const) const {
  const std::lock_guard lock(mutex_);
  std::optional<Clock::time_point> first;
  for (const auto& reader : readers_) {
    if (const auto due = (*reader.*time)(); due && (!first || *due < *first)) first = due;
  }
  return first;
}

void Scheduler::take(Change& change, std::optional<Job>& job) {
  if (turns_.may_begin_alone()) {
    take_alone(change, job.emplace());
    return;
  }
  while (const std::optional<std::size_t> queue = turns_.next_queue()) {
    if (!readers_[*queue]->has_job(turns_)) continue;
    job.emplace().queue = *queue;
    readers_[*queue]->take_job(turns_, *job);
    turns_.begin(job->delivery.arrival.subscriber);
    // If it has more, it goes to the back of the line and wakes the next worker.
    update(change, *queue);
    return;
  }
}

void Scheduler::take_alone(Change& change, Job& job) {
  job.kind = Job::Kind::quarantine;
  for (const std::size_t queue : std::set(queues_with_suspects_)) {
    if (!readers_[queue]->has_suspects_to_move()) continue;
    readers_[queue]->take_alone(job);
    suspects_queued_ = true;
    update(change, queue);
  }
  if (job.suspects.empty() && !queues_with_suspects_.empty() && paused_) {
    job.queue = *queues_with_suspects_.begin();
    readers_[job.queue]->take_alone(job);
    turns_.begin_alone(job.delivery.arrival.subscriber);
    update(change, job.queue);
    return;
  }
  turns_.begin_alone(std::nullopt);
}

void Scheduler::end(Change& change, const Job& job) {
  const std::optional<std::size_t>& subscriber = job.delivery.arrival.subscriber;
  if (turns_.alone()) work_.notify_all();
  turns_.end(subscriber);
  if (paused_) resume_if_free();
  if (job.kind == Job::Kind::run) {
    if (job.finish.succeeded) failures_[*subscriber].clear();
    readers_[job.queue]->finished(job.finish);
    update(change, job.queue);
  } else if (job.kind == Job::Kind::errand) {
    // What it fetched was meant for this worker, and must not wait for a turn.
    turns_.move_to_front(job.queue);
  }
  if (stopped_) idle_.notify_all();
}

void Scheduler::update(Change& change, std::size_t queue) {
  QueueReader& reader = *readers_[queue];
  reader.act(change.deferred);
  if (reader.wants_alone() ? queues_with_suspects_.insert(queue).second : queues_with_suspects_.erase(queue) > 0) {
    update_alone(change);
  }
  if (!turns_.in_line(queue) && reader.has_job(turns_)) {
    turns_.line_up(queue);
    ++change.wakes;
  }
}

void Scheduler::update_alone(Change& change) {
  const bool wanted = wants_alone();
  turns_.want_alone(wanted);
  if (paused_) resume_if_free();
  work_.notify_all();
  // What an earlier process left in the suspect queue runs before anything is prefetched, because each crash would
  // raise the delivery count of every prefetched message.
  if (!opened_ || wanted || std::exchange(flowing_, true)) return;
  for (std::size_t queue = 0; queue < readers_.size(); ++queue) {
    readers_[queue]->start();
    update(change, queue);
  }
}

bool Scheduler::wants_alone() const {
  return opened_ && !suspects_held_up_ && (suspects_queued_ || !queues_with_suspects_.empty());
}

void Scheduler::resume_if_free() {
  if (turns_.alone() || wants_alone()) return;
  paused_ = false;
  parts_.transport.resume();
}

}  // namespace twolane::detail
