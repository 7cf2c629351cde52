#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "intake/arrival.hpp"
#include "intake/breaker.hpp"
#include "intake/fetch_mode.hpp"
#include "intake/prefetch_sizer.hpp"

namespace twolane::detail {

/// One queue's flow control: whether the broker pushes and how much, what waits for a worker, and what is requeued.
/// Events go in, and `take_actions` says what to tell the broker. It has no I/O, no clock and no lock.
class Intake {
 public:
  struct Settings {
    /// How many handlers may run at once for this queue.
    int workers = 1;
    /// Empty to fit it automatically.
    std::optional<int> prefetch = {};
    Clock::duration longest_wait = {};
    std::optional<CircuitBreaker> breaker = {};
    bool counts_returns = true;
    /// The bus has one worker, so its user may rely on the queue's order.
    bool order_matters = false;
  };

  /// To be carried out in this order.
  struct Actions {
    std::optional<bool> push = {};
    std::optional<int> prefetch = {};
    /// Answer with `shares_queue`, if other instances read the queue.
    bool count_other_consumers = false;
    std::vector<Arrival> give_back = {};
    std::vector<std::pair<Level, std::string>> notices = {};
  };

  enum class Work { none, run, fetch };

  explicit Intake(const Settings& settings);

  void start();
  void stop(Clock::time_point now);
  void tick(Clock::time_point now);
  void receive(Arrival&& arrival);
  void shares_queue();
  /// The channel is gone, and the broker has requeued its deliveries.
  void lose(std::optional<Clock::duration> timed_out_after, Clock::time_point now);

  /// What a free worker could do for this queue.
  Work work() const;
  /// For `Work::run`. Answer `take` with `finished`.
  const Arrival& next() const { return waiting_.front(); }
  Arrival take();
  void finished(const Finish& finish);
  /// True when the breaker attributes the failure to an outage.
  bool failed(const FailedMessage& message, Clock::time_point now);

  /// For `Work::fetch`. Answer `begin_fetch` with `end_fetch`, and a fetched delivery's end with `fetched_settled`.
  void begin_fetch() { fetching_ = true; }
  void end_fetch(std::optional<Arrival> arrival, Clock::time_point now);
  void fetched_settled() { --fetched_unsettled_; }

  bool has_suspects() const { return !suspects_.empty(); }
  std::vector<Arrival> take_suspects() { return std::exchange(suspects_, {}); }

  int prefetch() const { return settings_.prefetch.value_or(sizer_.prefetch()); }
  bool breaker_open() const { return breaker_ && breaker_->open(); }
  /// When an open breaker next wants a probe.
  std::optional<Clock::time_point> next_probe() const;

  bool has_actions() const;
  Actions take_actions();

 private:
  bool wants_push() const { return started_ && !stopped_at_ && !fetch_mode_.on() && !breaker_open(); }
  void shrink_prefetch(Clock::time_point now);
  void give_back_waiting();
  void give_back_suspects();
  void give_back_at_stop();

  const Settings settings_;
  PrefetchSizer sizer_;
  FetchMode fetch_mode_;
  std::optional<Breaker> breaker_;

  std::deque<Arrival> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::vector<Arrival> suspects_;
  bool fetching_ = false;
  int fetched_running_ = 0;
  /// The broker applies no prefetch to these, and under an alarm they would pile up.
  int fetched_unsettled_ = 0;

  bool started_ = false;
  std::optional<Clock::time_point> stopped_at_;
  Clock::time_point now_ = {};
  Clock::time_point count_at_ = {};
  /// What the broker was last told.
  bool pushing_ = false;
  int told_prefetch_;
  Actions actions_;
};

}  // namespace twolane::detail
