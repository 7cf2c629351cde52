#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "handle/watchdog.hpp"
#include "pipeline/last_successes.hpp"
#include "schedule/scheduler.hpp"
#include "settle/settler.hpp"

namespace twolane::detail {

/// Takes the scheduler's jobs through the later stages: handle, decide, settle. All the workers' threads share one.
class Worker {
 public:
  Worker(const BusParts& parts, Scheduler& scheduler, Settler& settler, const Watchdog& watchdog)
      : parts_(parts), scheduler_(scheduler), settler_(settler), watchdog_(watchdog) {}

  /// Throws `ConnectionError`.
  void open_suspect_queue();
  void work(Job& job, Watchdog::Slot& slot);
  /// Sends a delivery that has not started back to its queue, or a suspect to the suspect queue.
  void give_back(Queued&& delivery);

 private:
  std::unique_ptr<Attempt> attempt_at(Queued& delivery) const;
  std::unique_ptr<Attempt> attempt_at_suspect(Delivery&& delivery);
  void prepare_ordered_suspect(Attempt& attempt);
  void log_suspects();
  /// Runs the attempt, and again for as long as its plan is to retry at once.
  Plan run(Attempt& attempt, Watchdog::Slot& slot);
  Plan run_once(Attempt& attempt, Watchdog::Slot& slot);
  Plan plan_for(Attempt& attempt);

  void run_alone(std::vector<Queued>& suspects, Watchdog::Slot& slot);
  /// Settles what a job that runs alone has done, and waits a short time for the broker. False when that ran out.
  bool settle_alone(std::vector<std::pair<std::unique_ptr<Attempt>, Plan>> settlements);

  const BusParts& parts_;
  Scheduler& scheduler_;
  Settler& settler_;
  const Watchdog& watchdog_;
  LastSuccesses successes_{parts_.subscriptions.subscribers().size()};

  // Only the job that runs alone touches these.
  SourceId suspect_source_ = 0;
  /// Queues that suspects came from, and that only other instances of the service read.
  std::map<std::string, QueueSpec> other_queues_;
  Clock::time_point suspects_logged_at_ = Clock::time_point::min();
};

}  // namespace twolane::detail
