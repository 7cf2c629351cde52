// What a subscription's own options do: Concurrency, Timeout and AlsoAccepts.

#include "integration/behaviour/scene.hpp"

namespace twolane::test {
namespace {

class SubscriptionOptions : public Scene {};

TEST_F(SubscriptionOptions, ASlowTopicTakesNoMoreWorkersThanItsConcurrency) {
  Gate gate;
  Mailbox<int> entered;
  Mailbox<int> shipped;
  Bus bus(options(4));
  bus.subscribe_command<Reserve>(
      [&](const Reserve&) {
        entered.put(0);
        gate.pass();
      },
      Concurrency{2});
  bus.subscribe_command<Ship>([&](const Ship&) { shipped.put(0); });
  bus.start();
  send_many(bus, 10);
  entered.take(2);
  for (int count = 0; count < 5; ++count) {
    bus.send(Ship{});
  }
  shipped.take(5);
  EXPECT_EQ(entered.size(), 0);
  gate.open();
  entered.take(8);
}

TEST_F(SubscriptionOptions, ATimeoutSignalsOnlyItsOwnAttemptAndItsFailureSpendsARetry) {
  Mailbox<bool> signalled_at_first;
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [&](const Reserve&, Context& context) {
        wait_for_stop(context);
        throw std::runtime_error("gave up");
      },
      Timeout{50ms}, quick_retries(1));
  bus.subscribe_command<Ship>(
      [&](const Ship&, Context& context) { signalled_at_first.put(context.stop_token().stop_requested()); },
      Timeout{1h});
  bus.start();
  bus.send(Reserve{});
  const Envelope parked = take_parked();
  EXPECT_EQ(header_integer(parked.headers, "twolane-attempts"), 2);
  EXPECT_THAT(text_in(parked, "twolane-note"), HasSubstr("Timeout"));
  bus.send(Ship{});
  EXPECT_FALSE(signalled_at_first.take());
}

TEST_F(SubscriptionOptions, AStopSignalsAnAttemptThatHasATimeoutToo) {
  Mailbox<int> entered;
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [&](const Reserve&, Context& context) {
        entered.put(0);
        wait_for_stop(context);
        throw std::runtime_error("gave up");
      },
      Timeout{1h});
  bus.start();
  bus.send(Reserve{});
  entered.take();
  bus.stop();
  EXPECT_EQ(log->reports.take().outcome, Outcome::requeued);
}

TEST_F(SubscriptionOptions, AHandlerThatHangsIsLoggedAndShownInTheHealth) {
  Gate gate;
  BusOptions watchful = options();
  watchful.slow_handler_after = 50ms;
  Bus bus(watchful);
  bus.subscribe_command<Reserve>([&](const Reserve&) { gate.pass(); });
  bus.start();
  bus.send(Reserve{}, {.message_id = "m1"});
  EXPECT_THAT(log->await("still running").text, AllOf(HasSubstr("behaviour.reserve"), HasSubstr("m1")));
  const Health::SlowHandler slow = bus.health().slow_handlers.at(0);
  EXPECT_EQ(slow.topic + ' ' + slow.message_id, "behaviour.reserve m1");
  EXPECT_GE(slow.running_for, 50ms);
  gate.open();
  log->await(Outcome::handled);
  EXPECT_TRUE(bus.health().slow_handlers.empty());
}

class OtherTopics : public Scene {
 protected:
  /// An earlier release used the queue for `Reserve`, and its binding is still there.
  OtherTopics() {
    Bus earlier(options());
    earlier.subscribe_command<Reserve>([](const Reserve&) {}, queue);
    earlier.start();
  }

  void TearDown() override {
    // A running bus would declare its queue again.
    bus.stop();
    Scene::TearDown();
  }

  template <class... Options>
  void start(const Options&... more) {
    bus.subscribe_command<Ship>(
        [this](const Ship& command, Context& context) {
          if (context.attempt() == 1) throw std::runtime_error("not yet");
          shipped.put(command.order_id);
        },
        queue, quick_retries(1), more...);
    bus.start();
  }

  const Queue queue{service + ".chosen"};
  Mailbox<std::string> shipped;
  Bus bus{options()};
};

TEST_F(OtherTopics, AMessageOfAnotherTopicIsParkedNamingItAndGetsNoFaultOfTheWrongCommand) {
  const std::string faults = probe.watch({Faulted<Ship>::topic});
  start();
  bus.send(Reserve{"wrong"});
  bus.send(Ship{"right"});
  const Envelope parked = take_parked();
  EXPECT_THAT(text_in(parked, "twolane-exception-message"), HasSubstr(R"(takes the topic "behaviour.reserve")"));
  EXPECT_EQ(text_in(parked, "twolane-routing-key"), Reserve::topic);
  EXPECT_EQ(shipped.take(), "right");
  bus.stop();
  EXPECT_EQ(shipped.size(), 0);
  EXPECT_FALSE(probe.try_take(faults));
}

TEST_F(OtherTopics, AlsoAcceptsTakesTheTopicsThatItNamesAndBindsThem) {
  start(AlsoAccepts{Reserve::topic, Reserved::topic});
  bus.send(Reserve{"left over"});
  EXPECT_EQ(shipped.take(), "left over");
  bus.publish(Reserved{"newly bound"});
  EXPECT_EQ(shipped.take(), "newly bound");
}

TEST_F(OtherTopics, AHashAcceptsWhateverReachesTheQueue) {
  start(AlsoAccepts{"#"});
  bus.send(Reserve{"any"});
  EXPECT_EQ(shipped.take(), "any");
}

TEST_F(OtherTopics, AMessageSentToTheQueueItselfIsHandledAndRetried) {
  start();
  probe.put_in_queue(queue.name, {.body = R"({"order_id":"straight"})"});
  EXPECT_EQ(shipped.take(), "straight");
}

}  // namespace
}  // namespace twolane::test
