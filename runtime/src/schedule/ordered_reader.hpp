#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "intake/breaker.hpp"
#include "intake/fetch_mode.hpp"
#include "schedule/key_lines.hpp"
#include "schedule/queue_reader.hpp"

namespace twolane::detail {

/// Reads a queue that has `ordered_by`. One instance of the service owns such a queue at a time, and the others stand
/// by.
///
/// The lock queue delivers to one consumer only, so an instance that receives anything from it is the owner. The owner
/// reads the held queue up to a marker message of its own (the fence), and only then the work queue. When any of the
/// three channels is lost, it requeues everything and begins again.
class OrderedReader final : public QueueReader {
 public:
  OrderedReader(const BusParts& parts, const WorkQueue& queue, OnEvent on_event);

  void open() override;
  void start() override { started_ = true; }
  void stop(Clock::time_point now) override;
  bool has_stopped() const override { return role_ != Role::recovering; }
  void tick(Clock::time_point now) override;
  void act(Deferred& deferred) override;

  bool has_job(const Turns& turns) const override;
  void take_job(const Turns& turns, Job& job) override;
  bool wants_alone() const override { return !reading_keys_ && lines_.next_alone().has_value(); }
  void take_alone(Job& job) override;
  void finished(const Finish& finish) override;
  bool failed(const FailedMessage& message, Clock::time_point now) override;

  bool breaker_open() const override { return breaker_ && breaker_->open(); }
  std::optional<Clock::time_point> next_probe() const override;
  std::optional<Clock::time_point> next_retry() const override { return lines_.next_due(); }

 private:
  enum class Role { standby, recovering, owner };

  struct Feed {
    SourceId source = 0;
    bool pushing = false;
  };

  Feed open_feed(Source source, void (OrderedReader::*receive)(Delivery&&));
  void set_flow(Feed& feed, bool push);
  void receive_ping(Delivery&& delivery);
  void receive_held(Delivery&& delivery);
  void receive_work(Delivery&& delivery);
  Arrival examined(Delivery&& delivery, bool counted) const;
  void add_unkeyed(Arrival&& arrival, bool from_held_queue);
  void end_recovery();
  void resign();
  void remember(std::size_t body_hash);

  void read_keys(std::vector<KeyLines::Keyed>& messages, std::uint64_t term);
  void hold_unkeyed(Deferred& deferred);
  std::optional<KeyLines::Sequence> next(const Turns& turns) const;
  Queued hand_out(Arrival&& arrival);

  const std::shared_ptr<const QueueSpec> lock_queue_;
  Feed lock_;
  Feed held_;
  Feed work_;

  Role role_ = Role::standby;
  /// Counts how often ownership was given up, so that callbacks from an earlier ownership can be recognised.
  std::uint64_t term_ = 0;
  bool started_ = false;
  bool stopped_ = false;
  Clock::time_point now_ = {};
  Clock::time_point ping_at_ = {};
  bool pinging_ = false;
  /// The id of the fence, and whether it is still to be published.
  std::string fence_;
  bool fence_wanted_ = false;
  std::multimap<KeyLines::Sequence, Arrival> recovered_;

  /// A worker reads the keys of these, since that runs the user's code.
  std::vector<KeyLines::Keyed> unkeyed_;
  bool reading_keys_ = false;
  KeyLines::Sequence last_sequence_ = 0;
  KeyLines lines_;
  /// The bodies that this instance has taken over or has copied, of which a further copy may still arrive.
  std::unordered_set<std::size_t> may_come_again_;
  /// Deliveries that have left for a worker or the held queue, and are not settled.
  int handed_out_ = 0;

  FetchMode timeout_;
  Clock::time_point renew_at_ = {};
  std::optional<Breaker> breaker_;
  bool probing_ = false;
  KeyLines::Sequence last_probe_ = 0;
};

}  // namespace twolane::detail
