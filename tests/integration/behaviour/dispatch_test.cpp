#include <algorithm>
#include <atomic>
#include <set>

#include "integration/behaviour/scene.hpp"

namespace twolane::test {
namespace {

class Dispatch : public Scene {};

TEST_F(Dispatch, ByDefaultHandlersRunOneAtATimeInTheirQueuesOrder) {
  // No lock: the sanitizers hold the bus to its word.
  std::vector<int> order;
  Bus bus(options());
  bus.subscribe_command<Reserve>([&](const Reserve& command) { order.push_back(std::stoi(command.order_id)); });
  bus.start();
  send_many(bus, 1000);
  log->reports.take(1000);
  expect_nothing_left(bus);
  EXPECT_EQ(order.size(), 1000);
  EXPECT_TRUE(std::ranges::is_sorted(order));
}

TEST_F(Dispatch, EightWorkersRunEightHandlersAtOnceAndNoMore) {
  Gate gate;
  Mailbox<int> entered;
  Bus bus(options(8));
  bus.subscribe_command<Reserve>([&](const Reserve&) {
    entered.put(0);
    gate.pass();
  });
  bus.start();
  send_many(bus, 20);
  entered.take(8);
  EXPECT_EQ(bus.health().in_flight, 8);
  gate.open();
  entered.take(12);
}

TEST_F(Dispatch, EightWorkersGiveEachOfManyMixedMessagesItsOneOutcome) {
  probe.watch({Refused::topic, Reserved::topic});
  Bus bus(options(8));
  bus.subscribe_command<Reserve>(
      [](const Reserve& command, Context& context) {
        const int kind = std::stoi(command.order_id) % 4;
        if (kind == 1) throw OutOfStock();
        if (kind == 2 && context.attempt() == 1) throw InfrastructureError("down");
        if (kind == 3) throw InvariantError("bug");
        context.publish(Reserved{command.order_id});
      },
      on_error(refuse), quick_retries(1));
  bus.start();
  send_many(bus, 1000);
  std::map<Outcome, std::set<std::string>> ids;
  for (const Report& report : log->reports.take(1250)) {
    ids[report.outcome].insert(report.message_id);
  }
  bus.stop();
  EXPECT_EQ(ids[Outcome::handled].size(), 500);
  EXPECT_EQ(ids[Outcome::rejected].size(), 250);
  EXPECT_EQ(ids[Outcome::retried].size(), 250);
  EXPECT_EQ(ids[Outcome::parked].size(), 250);
  EXPECT_FALSE(probe.try_take(work_queue()));
}

TEST_F(Dispatch, SubscriptionsTakeTurns) {
  Gate gate;
  Mailbox<std::string> runs;
  std::atomic<bool> shipped = false;
  Bus bus(options());
  bus.subscribe_command<Reserve>([&](const Reserve&) {
    gate.pass();
    // A backlog of slow work, for as long as the other subscription has not had its turn.
    if (!shipped) std::this_thread::sleep_for(20ms);
    runs.put("reserve");
  });
  bus.subscribe_command<Ship>([&](const Ship&) {
    shipped = true;
    runs.put("ship");
  });
  bus.start();
  send_many(bus, 200);
  bus.send(Ship{});
  gate.open();
  EXPECT_THAT(runs.take(100), ::testing::Contains("ship"));
}

TEST_F(Dispatch, AStuckHandlerHoldsUpNoOtherDeliverysAck) {
  Gate gate;
  // With a prefetch of two, each of the others arrives only when the one before it is acknowledged.
  Bus bus(options(2, 2));
  bus.subscribe_command<Reserve>([&](const Reserve& command) {
    if (command.order_id == "0") gate.pass();
  });
  bus.start();
  send_many(bus, 50);
  log->reports.take(49);
  EXPECT_TRUE(eventually([&] { return bus.health().in_flight == 1; }));
  gate.open();
  log->reports.take();
  expect_nothing_left(bus);
}

TEST_F(Dispatch, StuckHandlersThatThousandsOvertakeAreStillAcknowledgedOnceEach) {
  Gate gate;
  Mailbox<std::string> runs;
  Bus bus(options(8));
  bus.subscribe_command<Reserve>([&](const Reserve& command) {
    if (command.order_id == "0" || command.order_id == "2000") gate.pass();
    runs.put(command.order_id);
  });
  bus.start();
  send_many(bus, 4000);
  const std::vector<std::string> others = runs.take(3998);
  EXPECT_EQ(std::set(others.begin(), others.end()).size(), 3998);
  gate.open();
  EXPECT_THAT(runs.take(2), ::testing::UnorderedElementsAre("0", "2000"));
  expect_nothing_left(bus);
  EXPECT_EQ(runs.size(), 0);
}

TEST_F(Dispatch, AcksAndReturnsBehindAStuckHandlerAllCount) {
  Gate stuck;
  Gate slow;
  Mailbox<std::string> runs;
  BusOptions impatient = options(2, 256);
  impatient.max_delivery_wait = 100ms;
  Bus bus(impatient);
  bus.subscribe_command<Reserve>([&](const Reserve& command) {
    if (command.order_id == "0") stuck.pass();
    if (command.order_id == "100") slow.pass();
    runs.put(command.order_id);
  });
  bus.start();
  // Ninety-nine acks overtake the first. The rest wait too long, go back, and are fetched.
  send_many(bus, 150);
  log->await("waited too long");
  slow.open();
  const std::vector<std::string> others = runs.take(149);
  EXPECT_EQ(std::set(others.begin(), others.end()).size(), 149);
  stuck.open();
  EXPECT_EQ(runs.take(), "0");
  expect_nothing_left(bus);
  EXPECT_EQ(runs.size(), 0);
}

TEST_F(Dispatch, DeliveriesThatWaitTooLongGoBackAndAreStillHandledOnceEach) {
  Gate gate;
  Mailbox<std::string> runs;
  BusOptions impatient = options(1, 256);
  impatient.max_delivery_wait = 100ms;
  Bus bus(impatient);
  bus.subscribe_command<Reserve>([&](const Reserve& command) {
    gate.pass();
    runs.put(command.order_id);
  });
  bus.start();
  send_many(bus, 10);
  log->await("waited too long");
  const std::string taken = detail::decode<Reserve>(probe.take(work_queue()).body).order_id;
  gate.open();

  std::vector<std::string> all = runs.take(9);
  all.push_back(taken);
  EXPECT_THAT(all, ::testing::UnorderedElementsAre("0", "1", "2", "3", "4", "5", "6", "7", "8", "9"));
  bus.send(Reserve{"later"});
  EXPECT_EQ(runs.take(), "later");
  expect_nothing_left(bus);
}

TEST_F(Dispatch, ASuspectRunsAlone) {
  std::atomic<int> running = 0;
  Mailbox<int> company;
  Bus bus(options(8));
  bus.subscribe_command<Reserve>([&](const Reserve& command) {
    const int at_first = ++running;
    std::this_thread::sleep_for(2ms);
    if (command.order_id == "suspect") company.put(std::max(at_first, running.load()) - 1);
    --running;
  });
  bus.start();
  for (int round = 0; round < 5; ++round) {
    send_many(bus, 40);
    probe.put_in_queue(work_queue(),
                       {.headers = {{"twolane-starts", 1}}, .body = R"({"order_id":"suspect","quantity":1})"});
  }
  EXPECT_THAT(company.take(5), ::testing::Each(0));
  log->reports.take(205);
  expect_nothing_left(bus);
}

}  // namespace
}  // namespace twolane::test
