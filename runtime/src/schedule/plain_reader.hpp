#pragma once

#include "intake/intake.hpp"
#include "schedule/queue_reader.hpp"

namespace twolane::detail {

/// Reads a queue whose messages start in the order of their arrival, and wait for nothing but a worker.
class PlainReader final : public QueueReader {
 public:
  PlainReader(const BusParts& parts, const WorkQueue& queue, OnEvent on_event);

  void open() override;
  void start() override { intake_.start(); }
  void stop(Clock::time_point now) override { intake_.stop(now); }
  void tick(Clock::time_point now) override { intake_.tick(now); }
  void act(Deferred& deferred) override;

  bool has_job(const Turns& turns) const override;
  void take_job(const Turns& turns, Job& job) override;
  bool wants_alone() const override { return intake_.has_suspects(); }
  bool has_suspects_to_move() const override { return intake_.has_suspects(); }
  void take_alone(Job& job) override;
  void finished(const Finish& finish) override { intake_.finished(finish); }
  bool failed(const FailedMessage& message, Clock::time_point now) override { return intake_.failed(message, now); }

  bool breaker_open() const override { return intake_.breaker_open(); }
  std::optional<Clock::time_point> next_probe() const override { return intake_.next_probe(); }

 private:
  void fetch();

  Intake intake_;
  SourceId source_ = 0;
  /// The last answer to `count_other_consumers`. Only the transport's thread touches it.
  bool saw_others_ = false;
};

}  // namespace twolane::detail
