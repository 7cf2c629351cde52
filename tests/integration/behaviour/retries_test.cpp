#include <atomic>

#include "integration/behaviour/scene.hpp"

namespace twolane::test {
namespace {

class Retrying : public Scene {};

struct FraudCheckDown : std::runtime_error {
  FraudCheckDown() : std::runtime_error("fraud check is down") {}
};

TEST_F(Retrying, AMessageThatFailsTwiceThenSucceedsAndOnlyTheLastAttemptPublishes) {
  const std::string watched = probe.watch({Reserved::topic});
  Mailbox<std::pair<int, bool>> attempts;
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [&](const Reserve&, Context& context) {
        attempts.put({context.attempt(), context.maybe_duplicate()});
        context.publish(Reserved{std::to_string(context.attempt())});
        if (context.attempt() < 3) throw std::runtime_error("database is down");
      },
      quick_retries(3));
  bus.start();
  bus.send(Reserve{});

  EXPECT_THAT(attempts.take(3), ElementsAre(std::pair{1, false}, std::pair{2, true}, std::pair{3, true}));
  EXPECT_THAT(log_line(log->reports.take()),
              HasSubstr("error-type=infrastructure attempt=1 outcome=retried category=transient retry-after=20ms"));
  EXPECT_EQ(probe.take(watched).body, R"({"order_id":"3"})");
  expect_nothing_left(bus);
  EXPECT_FALSE(probe.try_take(watched));
}

TEST_F(Retrying, TheDefaultPolicyWaitsTwoSecondsAndTheWaitHoldsNoWorkerOrPrefetchSlot) {
  Gate all_queued;
  Mailbox<std::string> runs;
  Bus bus(options(1, 1));
  bus.subscribe_command<Reserve>([&](const Reserve& command, Context& context) {
    all_queued.pass();
    runs.put(command.order_id);
    if (command.order_id == "0" && context.attempt() == 1) throw InfrastructureError("down");
  });
  bus.start();
  send_many(bus, 3);
  all_queued.open();
  EXPECT_THAT(runs.take(4), ElementsAre("0", "1", "2", "0"));
  EXPECT_EQ(log->await(Outcome::retried).retry_after, 2s);
}

TEST_F(Retrying, CountsAreExactAcrossRestarts) {
  std::vector<int> attempts;
  const FailPolicy policy = FailPolicy().transient_retries({2, 300ms});
  while (attempts.size() < 3) {
    Bus bus(options());
    bus.subscribe_command<Reserve>([](const Reserve&) { throw InfrastructureError("down"); }, policy);
    bus.start();
    if (attempts.empty()) bus.send(Reserve{});
    attempts.push_back(log->reports.take().attempt);
  }
  EXPECT_THAT(attempts, ElementsAre(1, 2, 3));
  EXPECT_EQ(header_integer(take_parked().headers, "twolane-attempts"), 3);
}

TEST_F(Retrying, CountsAreExactAcrossInstancesAndKeptForEachCategory) {
  std::atomic<int> runs = 0;
  const auto handler = [&](const Reserve&, Context& context) {
    ++runs;
    if (context.attempt() % 2 == 0) throw FraudCheckDown();
    throw InfrastructureError("down");
  };
  BusOptions shared = options();
  shared.fail_policy = quick_retries(3).semi_transient<FraudCheckDown>().semi_transient_retries({2, 30ms});
  Bus first(shared);
  Bus second(shared);
  for (Bus* bus : {&first, &second}) {
    bus->subscribe_command<Reserve>(handler);
    bus->start();
  }
  send_many(first, 10);
  for (int count = 0; count < 10; ++count) {
    const Envelope parked = take_parked();
    EXPECT_EQ(header_integer(parked.headers, "twolane-attempts"), 6);
    EXPECT_EQ(text_in(parked, "twolane-category"), "semi-transient");
  }
  EXPECT_EQ(runs, 60);
}

TEST_F(Retrying, ImmediateRetriesComeFirstAndCountTowardsTheSchedule) {
  Bus bus(options());
  bus.subscribe_command<Reserve>([](const Reserve&) { throw InfrastructureError("down"); },
                                 FailPolicy().transient_retries(Retries::immediate_then_delayed(2, 1, 20ms)));
  bus.start();
  bus.send(Reserve{});
  std::vector<std::chrono::milliseconds> waits;
  for (const Report& report : log->reports.take(3)) {
    waits.push_back(report.retry_after);
  }
  EXPECT_THAT(waits, ElementsAre(0ms, 0ms, 20ms));
  EXPECT_EQ(header_integer(take_parked().headers, "twolane-attempts"), 4);
}

TEST_F(Retrying, ARetryReachesOnlyTheQueueThatFailed) {
  Bus healthy(other_options());
  healthy.subscribe_event<Reserved>([](const Reserved&) {});
  healthy.start();
  Bus bus(options());
  bus.subscribe_event<Reserved>([](const Reserved&) { throw InfrastructureError("down"); }, quick_retries(2));
  bus.start();
  bus.publish(Reserved{}, {.message_id = "first"});
  take_parked();
  bus.publish(Reserved{}, {.message_id = "second"});
  EXPECT_EQ(other_log->reports.take().message_id, "first");
  EXPECT_EQ(other_log->reports.take().message_id, "second");
}

TEST_F(Retrying, AUsersFunctionHasTheLastWordAndSeesTheMessage) {
  Bus bus(options());
  bus.subscribe_command<Reserve>([](const Reserve&) { throw InvariantError("bug"); },
                                 FailPolicy().decide([](const Failure& failure) {
                                   EXPECT_EQ(failure.message<Ship>(), nullptr);
                                   const bool again = failure.attempt < failure.message<Reserve>()->quantity;
                                   return again ? Decision::retry(10ms) : failure.proposed;
                                 }));
  bus.start();
  bus.send(Reserve{"o1", 3});
  EXPECT_EQ(header_integer(take_parked().headers, "twolane-attempts"), 3);
}

TEST_F(Retrying, AClassifierThatThrowsIsLoggedAndAnUnreachableRuleIsReported) {
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [](const Reserve&) { throw FraudCheckDown(); },
      FailPolicy()
          .classifier([](const std::exception&) -> std::optional<Category> { throw std::out_of_range("no table"); })
          .persistent<std::runtime_error>()
          .transient<FraudCheckDown>());
  EXPECT_THAT(log->notices.take().text, HasSubstr("FraudCheckDown> is unreachable"));
  bus.start();
  bus.send(Reserve{});
  EXPECT_THAT(log->await("classifier").text, HasSubstr("no table"));
  EXPECT_EQ(text_in(take_parked(), "twolane-category"), "persistent");
}

}  // namespace
}  // namespace twolane::test
