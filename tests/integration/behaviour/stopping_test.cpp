#include <atomic>
#include <csignal>
#include <future>
#include <set>

#include "integration/behaviour/scene.hpp"

namespace twolane::test {
namespace {

class Stopping : public Scene {};

TEST_F(Stopping, TheRunningHandlerFinishesAndPublishesAndTheRestGoBackInOrder) {
  const std::string watched = probe.watch({Reserved::topic});
  Mailbox<std::string> started;
  Bus bus(options());
  bus.subscribe_command<Reserve>([&](const Reserve& command, Context& context) {
    started.put(command.order_id);
    wait_for_stop(context);
    context.publish(Reserved{command.order_id});
  });
  EXPECT_FALSE(bus.ready());
  bus.start();
  EXPECT_TRUE(bus.ready());
  send_many(bus, 4);
  EXPECT_EQ(started.take(), "0");
  bus.stop();

  EXPECT_FALSE(bus.ready());
  EXPECT_EQ(started.size(), 0);
  EXPECT_EQ(probe.try_take(watched).value().body, R"({"order_id":"0"})");
  for (const char* order : {"1", "2", "3"}) {
    EXPECT_EQ(detail::decode<Reserve>(probe.take(work_queue()).body).order_id, order);
  }
  expect_nothing_left(bus);
}

TEST_F(Stopping, AHandlerThatGivesUpOnTheStopTokenSpendsNoRetry) {
  Mailbox<std::pair<int, bool>> attempts;
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [&](const Reserve&, Context& context) {
        attempts.put({context.attempt(), context.maybe_duplicate()});
        if (context.maybe_duplicate()) return;
        wait_for_stop(context);
        throw std::runtime_error("cancelled");
      },
      FailPolicy::persistent_by_default());
  bus.start();
  bus.send(Reserve{});
  EXPECT_EQ(attempts.take(), std::pair(1, false));
  bus.stop();
  EXPECT_EQ(log->reports.take().outcome, Outcome::requeued);

  bus.start();
  EXPECT_EQ(attempts.take(), std::pair(1, true));
  expect_nothing_left(bus);
}

TEST_F(Stopping, CleanRestartsUnderLoadRepeatNoMessage) {
  Mailbox<std::string> runs;
  Bus bus(options(8));
  bus.subscribe_command<Reserve>([&](const Reserve& command) { runs.put(command.order_id); });
  bus.start();
  bus.stop();
  send_many(bus, 3000);
  std::set<std::string> seen;
  for (int restart = 0; restart < 5 && seen.size() < 3000; ++restart) {
    bus.start();
    ASSERT_TRUE(eventually([&] { return runs.size() > 0; }));
    bus.stop();
    for (const std::string& order : runs.take(runs.size())) {
      ASSERT_TRUE(seen.insert(order).second) << order << " ran twice";
    }
  }
  bus.start();
  for (const std::string& order : runs.take(3000 - seen.size())) {
    ASSERT_TRUE(seen.insert(order).second) << order << " ran twice";
  }
  expect_nothing_left(bus);
}

TEST_F(Stopping, AnyNumberOfCleanRestartsMakesNoSuspect) {
  for (const QueueType type : {QueueType::quorum, QueueType::classic}) {
    const Queue queue{type == QueueType::classic ? service + ".chosen" : work_queue(), type};
    std::atomic<bool> gives_up = true;
    Gate together;
    Mailbox<int> entered;
    Bus bus(options(8, 64));
    bus.subscribe_command<Reserve>(
        [&](const Reserve&, Context& context) {
          entered.put(0);
          if (!gives_up) return together.pass();
          wait_for_stop(context);
          throw std::runtime_error("cancelled");
        },
        queue);
    bus.start();
    send_many(bus, 40);
    for (int restart = 0; restart < 7; ++restart) {
      // Suspects would run one at a time.
      entered.take(8);
      bus.stop();
      gives_up = restart < 6;
      bus.start();
    }
    entered.take(8);
    together.open();
    entered.take(32);
    bus.stop();
    EXPECT_EQ(entered.size(), 0);
    EXPECT_EQ(log->notices.size(), 0);
  }
}

TEST_F(Stopping, RunReturnsOnSigtermAndRestoresTheSignalsHandler) {
  // A shell starts a background job with SIGINT ignored.
  ASSERT_NE(std::signal(SIGINT, SIG_DFL), SIG_ERR);
  Bus bus(options());
  bus.subscribe_command<Reserve>([](const Reserve&) { EXPECT_EQ(std::raise(SIGTERM), 0); });
  auto running = std::async(std::launch::async, [&] { bus.run(); });
  ASSERT_TRUE(eventually([&] { return bus.ready(); }));
  probe.put(Reserve::topic, {.body = R"({"order_id":"o1","quantity":1})"});
  running.get();
  EXPECT_EQ(log->reports.take().outcome, Outcome::handled);
  EXPECT_EQ(std::signal(SIGINT, SIG_DFL), SIG_DFL);
  expect_nothing_left(bus);
}

TEST_F(Stopping, AHandlerMayStopItsOwnBus) {
  Bus bus(options());
  bus.subscribe_command<Reserve>([&](const Reserve&) { bus.stop(); });
  auto running = std::async(std::launch::async, [&] { bus.run(); });
  ASSERT_TRUE(eventually([&] { return bus.ready(); }));
  probe.put(Reserve::topic, {.body = R"({"order_id":"o1","quantity":1})"});
  running.get();
  expect_nothing_left(bus);
}

}  // namespace
}  // namespace twolane::test
