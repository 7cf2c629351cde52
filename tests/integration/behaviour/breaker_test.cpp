#include <atomic>
#include <set>

#include "integration/behaviour/scene.hpp"

namespace twolane::test {
namespace {

class Breaking : public Scene {
 protected:
  static FailPolicy policy() { return quick_retries(2).circuit_breaker({.threshold = 3, .probe_interval = 20ms}); }
  static bool is_open(const Bus& bus) { return bus.health().breakers.at(0).open; }

  /// Waits until this many different messages are handled.
  void await_handled(std::size_t count) {
    std::set<std::string> ids;
    while (ids.size() < count) {
      ids.insert(log->await(Outcome::handled).message_id);
    }
  }

  std::atomic<bool> down = true;
  const std::function<void(const Reserve&)> needs_database = [this](const Reserve& command) {
    if (down || command.order_id == "bad") throw InfrastructureError("the database is down");
  };
};

TEST_F(Breaking, AnOutageLongerThanTheScheduleParksNoneOf500) {
  // Alone in the queue, the first message could spend its retries before the breaker has reason to open.
  Gate all_queued;
  Bus bus(options(8));
  bus.subscribe_command<Reserve>(
      [&](const Reserve& command) {
        all_queued.pass();
        needs_database(command);
      },
      policy());
  bus.start();
  send_many(bus, 500);
  all_queued.open();
  // Each probe is an interval after the last, so together they outlast the schedule several times over.
  for (int failures = 0; failures < 8 + 10; ++failures) {
    log->await(Outcome::requeued);
  }
  EXPECT_TRUE(is_open(bus));
  down = false;
  await_handled(500);
  EXPECT_FALSE(is_open(bus));
  expect_nothing_left(bus);
}

TEST_F(Breaking, OpeningItTwentyFiveTimesLosesNothing) {
  std::atomic<int> passes = 0;
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [&](const Reserve&) {
        // While it is down, one probe gets through for each pass, and the next messages open the breaker again.
        if (down && passes.exchange(0) == 0) throw InfrastructureError("the database is down");
      },
      FailPolicy().transient_retries({100, 0ms}).circuit_breaker({.threshold = 2, .probe_interval = 10ms}));
  bus.start();
  send_many(bus, 150);
  for (int openings = 1; openings < 25; ++openings) {
    log->await("breaker is open");
    passes = 1;
  }
  log->await("breaker is open");
  down = false;
  await_handled(150);
  expect_nothing_left(bus);
}

TEST_F(Breaking, OneBadMessageNeitherOpensItNorHoldsItOpen) {
  down = false;
  Gate all_queued;
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [&](const Reserve& command) {
        if (down) all_queued.pass();
        needs_database(command);
      },
      policy());
  bus.start();
  bus.send(Reserve{"bad"});
  EXPECT_EQ(header_integer(take_parked().headers, "twolane-attempts"), 3);
  EXPECT_EQ(log->notices.size(), 0);

  down = true;
  send_many(bus, 3);
  bus.send(Reserve{"bad"});
  all_queued.open();
  log->await("breaker is open");
  down = false;
  await_handled(3);
  EXPECT_EQ(detail::decode<Reserve>(take_parked().body).order_id, "bad");
  EXPECT_FALSE(is_open(bus));
}

TEST_F(Breaking, RejectionsAndPersistentFailuresNeverOpenIt) {
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [](const Reserve& command) {
        if (std::stoi(command.order_id) % 2 == 0) throw OutOfStock();
        throw InvariantError("bug");
      },
      on_error(refuse), policy());
  bus.start();
  send_many(bus, 20);
  for (const Report& report : log->reports.take(20)) {
    EXPECT_THAT(report.outcome, ::testing::AnyOf(Outcome::rejected, Outcome::parked));
  }
  EXPECT_FALSE(is_open(bus));
}

}  // namespace
}  // namespace twolane::test
