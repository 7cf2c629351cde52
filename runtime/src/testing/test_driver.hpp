#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include <twolane/testing.hpp>

#include "api/bus_core.hpp"
#include "transport/memory/memory_broker.hpp"

namespace twolane::detail {

/// Does for a `TestBus` what threads, time and other services do for a real bus, and records what comes of it.
class TestDriver final : public Observer {
 public:
  TestDriver();

  /// The core keeps `driver` alive, as its observer.
  static std::unique_ptr<BusCore> make_core(BusOptions options, const std::shared_ptr<TestDriver>& driver);

  testing::Result deliver(const Envelope& message);
  testing::Result deliver_again(const std::string& topic, const std::string& message_id);
  testing::Result deliver_last_again();
  std::vector<testing::Result> advance(Clock::duration duration);
  std::vector<testing::Result> run_retries();
  void make_unroutable(std::string_view topic) { unroutable_.emplace(topic); }

  Clock::duration elapsed() const { return broker_->now() - began_; }
  const std::vector<testing::WireMessage>& published() const { return published_; }
  std::vector<testing::WireMessage> parked() const;
  const std::vector<testing::Result>& results() const { return results_; }
  const std::vector<Notice>& notices();

  void on_report(const Report& report) override { results_.push_back({report}); }
  void on_notice(const Notice& notice) override { notices_.push_back(notice); }

 private:
  /// True when the message counts as routed to another service.
  bool on_published(const Envelope& message);
  void start();
  std::shared_ptr<const QueueSpec> queue_of(const std::string& topic) const;
  testing::Result run_delivery(const Envelope& message);
  std::optional<Clock::time_point> next_retry() const;
  void run_until(Clock::time_point end);
  void run_until_idle();
  /// False when there was nothing to do.
  bool step();
  std::vector<testing::Result> results_from(std::size_t first) const;

  const std::shared_ptr<MemoryBroker> broker_ = std::make_shared<MemoryBroker>(MemoryBroker::Time::manual);
  const Clock::time_point began_ = broker_->now();
  BusCore* core_ = nullptr;
  std::set<std::string> unroutable_;
  /// The message that is being published is the test's own.
  bool delivering_ = false;

  std::vector<Envelope> delivered_;
  std::vector<testing::WireMessage> published_;
  std::vector<testing::Result> results_;
  std::vector<Notice> notices_;
};

}  // namespace twolane::detail
