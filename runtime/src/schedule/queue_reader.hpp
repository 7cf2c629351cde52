#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "decide/plan.hpp"
#include "intake/arrival.hpp"
#include "intake/recent_failures.hpp"
#include "pipeline/bus_parts.hpp"
#include "schedule/turns.hpp"

namespace twolane::detail {

/// An arrival on its way out of the scheduler.
struct Queued {
  const WorkQueue* queue = nullptr;
  Arrival arrival = {};
  /// Called with the final plan for it, once that is carried out.
  std::function<void(const Plan&)> settled = {};
};

struct Job {
  enum class Kind {
    /// Handle `delivery`.
    run,
    /// Call `errand`.
    errand,
    /// With no other job running: move `suspects` to the suspect queue, and run the first message there.
    quarantine,
  };

  Kind kind = Kind::run;
  /// The index of the work queue, but for `quarantine`.
  std::size_t queue = 0;
  Queued delivery = {};
  std::function<void()> errand = {};
  std::vector<Queued> suspects = {};
  /// The worker fills this in for `run`.
  Finish finish = {};
};

/// What must wait until the scheduler's lock is released, because it may call the scheduler again.
struct Deferred {
  std::vector<Queued> give_back;
  std::vector<Publication> publish;

  bool empty() const { return give_back.empty() && publish.empty(); }
};

/// Connects one work queue's pure state to the transport and the scheduler. The scheduler's lock is held in every
/// call but `open`.
class QueueReader {
 public:
  /// Runs a change of the reader's state under the scheduler's lock, and then calls `act`.
  using OnEvent = std::function<void(const std::function<void()>& change)>;

  QueueReader(const BusParts& parts, const WorkQueue& queue, OnEvent on_event)
      : parts_(parts), queue_(queue), on_event_(std::move(on_event)) {}
  virtual ~QueueReader() = default;

  /// Declares what it reads. Nothing flows before `start`. Throws `ConnectionError`.
  virtual void open() = 0;
  virtual void start() = 0;
  virtual void stop(Clock::time_point now) = 0;
  /// After `stop`: false while it still waits for something from the broker.
  virtual bool has_stopped() const { return true; }
  virtual void tick(Clock::time_point now) = 0;
  /// Tells the transport what the state now wants.
  virtual void act(Deferred& deferred) = 0;

  virtual bool has_job(const Turns& turns) const = 0;
  virtual void take_job(const Turns& turns, Job& job) = 0;
  /// True while it has a suspect, for which all other jobs must end.
  virtual bool wants_alone() const = 0;
  /// True while it has suspects that belong in the suspect queue.
  virtual bool has_suspects_to_move() const { return false; }
  /// Adds those to a `quarantine` job. A reader that runs its suspects itself makes the job a `run`.
  virtual void take_alone(Job& job) = 0;
  virtual void finished(const Finish& finish) = 0;
  /// True when the breaker attributes the failure to an outage.
  virtual bool failed(const FailedMessage& message, Clock::time_point now) = 0;

  virtual bool breaker_open() const = 0;
  virtual std::optional<Clock::time_point> next_probe() const = 0;
  /// When a retry that waits in this process is next due.
  virtual std::optional<Clock::time_point> next_retry() const { return std::nullopt; }

 protected:
  Arrival arrival_of(Delivery&& delivery) const;
  /// How many of the queue's handlers may run at once.
  int workers() const;
  static bool has_room(const Turns& turns, const Arrival& arrival) {
    return !arrival.subscriber || turns.has_room(*arrival.subscriber);
  }
  /// Logs something about this queue.
  void notice(Level level, const std::string& text) const;

  const BusParts& parts_;
  const WorkQueue& queue_;
  const OnEvent on_event_;
};

}  // namespace twolane::detail
