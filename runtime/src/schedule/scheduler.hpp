#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include <twolane/bus.hpp>

#include "schedule/hand_over.hpp"
#include "schedule/queue_reader.hpp"

namespace twolane::detail {

/// Hands jobs to the workers. It holds the one lock under which `Turns` and each queue's reader make their decisions.
class Scheduler {
 public:
  /// `give_back` is called with no lock held, on any thread, and in the order in which the readers gave up the
  /// deliveries.
  Scheduler(const BusParts& parts, std::function<void(Queued&&)> give_back);

  /// Opens every work queue, and then lets deliveries flow. Throws `ConnectionError`.
  void start();
  /// No job is given out afterwards.
  void stop();
  /// Acts on the passing of time.
  void tick();

  /// Ends `job`, if there is one, and puts the next in its place. It stays empty once the bus has stopped, or when
  /// there is none and `wait` is false.
  void next(std::optional<Job>& job, bool wait);
  void end(const Job& job);
  /// For after `stop`. False when the time is up first.
  bool wait_until_idle(Clock::duration limit);

  /// Counts a failure that an outage could explain, and says what the bus knows of one.
  Circumstances failed(const Subscriber& subscriber, const FailedMessage& message);

  /// For a job that runs alone, before it starts a handler: stops deliveries until no job wants to run alone. False if
  /// a suspect came meanwhile. That one must be moved first, since a crash could take it past a delivery limit.
  bool clear_the_way();
  /// The suspect queue may hold a message, or was found empty.
  void set_suspects_queued(bool queued);
  /// The broker has not yet confirmed a suspect's follow-ups. Until it does, other jobs run and suspects wait.
  void set_suspects_held_up(bool held_up);

  std::vector<Health::Breaker> breakers() const;
  /// When an open breaker next wants a probe, and when a retry that waits in this process is next due.
  std::optional<Clock::time_point> next_probe() const { return earliest(&QueueReader::next_probe); }
  std::optional<Clock::time_point> next_retry() const { return earliest(&QueueReader::next_retry); }

 private:
  class Change;

  std::optional<Clock::time_point> earliest(std::optional<Clock::time_point> (QueueReader::*time)() const) const;
  void take(Change& change, std::optional<Job>& job);
  void take_alone(Change& change, Job& job);
  void end(Change& change, const Job& job);
  void update(Change& change, std::size_t queue);
  void update_alone(Change& change);
  bool wants_alone() const;
  void resume_if_free();

  const BusParts& parts_;
  /// If a key's later message were copied to the held queue first, a crash between the copies would put it first.
  HandOver<Queued> given_back_;

  mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable idle_;
  std::vector<std::unique_ptr<QueueReader>> readers_;
  /// For each subscription: the index of its queue, and its failures since its last success.
  std::vector<std::size_t> queue_of_;
  std::vector<RecentFailures> failures_;
  Turns turns_;

  bool opened_ = false;
  bool flowing_ = false;
  bool paused_ = false;
  bool stopped_ = false;
  std::set<std::size_t> queues_with_suspects_;
  bool suspects_queued_ = false;
  bool suspects_held_up_ = false;
};

}  // namespace twolane::detail
