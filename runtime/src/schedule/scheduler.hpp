#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include <twolane/bus.hpp>

#include "decide/plan.hpp"
#include "intake/intake.hpp"
#include "pipeline/bus_parts.hpp"
#include "schedule/turns.hpp"

namespace twolane::detail {

/// An arrival, and the index of its work queue.
struct Queued {
  std::size_t queue = 0;
  Arrival arrival = {};
};

struct Job {
  enum class Kind {
    /// Handle `delivery`.
    run,
    /// Ask the broker for one message of `delivery.queue`.
    fetch,
    /// With no other job running: move `suspects` to the suspect queue, and run the first message there.
    alone,
  };

  Kind kind = Kind::run;
  Queued delivery = {};
  std::vector<Queued> suspects = {};
  /// The worker fills this in for `run`.
  Intake::Finish finish = {};
};

/// Hands jobs to the workers. The decisions are those of `Intake` and `Turns`: this class only holds their lock, tells
/// them what happens, and tells the transport what they want.
class Scheduler {
 public:
  /// `give_back` is called with no lock held, on any thread.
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
  /// False when the time is up first.
  bool wait_until_idle(Clock::duration limit);

  /// Does a `fetch` job.
  void fetch(std::size_t queue);
  void fetched_settled(std::size_t queue);
  /// Counts a failure that an outage could explain, and says what the bus knows of one.
  Circumstances failed(const Subscriber& subscriber, const FailedMessage& message);

  /// The suspect queue may hold a message, or was found empty.
  void set_suspects_queued(bool queued);
  /// The broker has not yet confirmed what followed from a suspect. Until it does, other jobs run and suspects wait.
  void set_suspects_held_up(bool held_up);

  std::vector<Health::Breaker> breakers() const;
  /// When something that waits in this process is next due.
  std::optional<Clock::time_point> next_due() const;

 private:
  class Change;

  struct Reading {
    const WorkQueue& queue;
    Intake intake;
    SourceId source = 0;
    bool had_suspects = false;
  };

  Arrival arrival_of(std::size_t queue, Delivery&& delivery) const;
  bool can_work(const Reading& reading) const;
  void take(Change& change, std::optional<Job>& job);
  void end(Change& change, const Job& job);
  void update(Change& change, std::size_t queue, bool first_in_line = false);
  void update_alone(Change& change);

  const BusParts& parts_;
  const std::function<void(Queued&&)> give_back_;

  mutable std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable idle_;
  std::deque<Reading> readings_;
  /// For each subscription: the index of its queue, and its failures since its last success.
  std::vector<std::size_t> queue_of_;
  std::vector<RecentFailures> failures_;
  Turns turns_;

  bool opened_ = false;
  bool flowing_ = false;
  bool stopped_ = false;
  int queues_with_suspects_ = 0;
  bool suspects_queued_ = false;
  bool suspects_held_up_ = false;
};

}  // namespace twolane::detail
