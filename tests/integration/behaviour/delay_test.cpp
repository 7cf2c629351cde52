#include "integration/behaviour/scene.hpp"
#include "wire/copies.hpp"

namespace twolane::test {
namespace {

using Clock = std::chrono::steady_clock;

struct Untaken {
  static constexpr std::string_view topic = "behaviour.untaken";
};
TWOLANE_JSON(Untaken)

class Delays : public Scene {};

TEST_F(Delays, NoMessageIsEarlyAndNoneWaitsBehindALongerOne) {
  Mailbox<std::pair<int, Clock::time_point>> arrivals;
  Bus bus(options());
  bus.subscribe_command<Reserve>([&](const Reserve& command) { arrivals.put({command.quantity, Clock::now()}); });
  bus.start();
  bus.send(Reserve{"", 0}, {.delay = 49 * 24h});
  std::map<int, Clock::time_point> due;
  for (const int wait : {1570, 770, 1, 40}) {
    due[wait] = Clock::now() + std::chrono::milliseconds(wait);
    bus.send(Reserve{"", wait}, {.delay = std::chrono::milliseconds(wait)});
  }
  for (const auto& [wait, time] : arrivals.take(4)) {
    EXPECT_GE(time, due.at(wait)) << wait;
  }
  expect_nothing_left(bus);
}

TEST_F(Delays, ItArrivesAsAnyMessageDoesAndCanBeDelayedAgainWithItsOwnHeaders) {
  const std::string watched = probe.watch({Reserved::topic});
  Bus bus(options());
  bus.subscribe_command<Reserve>([](const Reserve& command, Context& context) {
    EXPECT_FALSE(context.maybe_duplicate());
    context.publish(Reserved{command.order_id}, {.headers = context.headers(), .delay = 30ms});
  });
  bus.start();
  bus.send(Reserve{"o1"}, {.correlation_id = "c1", .headers = {{"tenant", "acme"}}, .delay = 30ms});
  const Envelope event = probe.take(watched);
  EXPECT_EQ(event.routing_key + ' ' + event.properties.correlation_id, "behaviour.reserved c1");
  EXPECT_EQ(text_in(event, "tenant"), "acme");
}

TEST_F(Delays, TheBrokerDeliversItWhenItsSenderIsGoneAlsoBehindMessagesThatNobodyTakes) {
  Mailbox<std::string> handled;
  Bus receiver(other_options());
  receiver.subscribe_command<Reserve>(
      [&](const Reserve& command, Context& context) {
        if (context.attempt() == 1) throw std::runtime_error("once");
        handled.put(command.order_id);
      },
      quick_retries(1));
  receiver.start();
  {
    Bus sender(options());
    for (int count = 0; count < 40; ++count) {
      sender.publish_async(Refused{}, [](const std::exception_ptr&) {}, {.delay = 3s});
      sender.send_async(Untaken{}, [](const std::exception_ptr&) {}, {.delay = 3s});
    }
    sender.send(Reserve{"late"}, {.delay = 3s});
  }
  EXPECT_EQ(handled.take(), "late");
}

TEST_F(Delays, ACommandThatNoQueueTakesIsParkedAndGoesOutWhenItIsReplayed) {
  Bus bus(options());
  bus.send(Ship{"o1"}, {.delay = 10ms});
  EXPECT_THAT(log->await(Outcome::parked).exception_message, HasSubstr("no queue takes it"));
  const Envelope parked = take_parked();
  EXPECT_EQ(text_in(parked, "twolane-routing-key"), Ship::topic);

  const std::string watched = probe.watch({Ship::topic});
  const std::string due = text_in(parked, "twolane-queue");
  probe.put_in_queue(due, detail::replayed_copy(parked, due, 65536));
  EXPECT_EQ(probe.take(watched).body, R"({"order_id":"o1"})");
}

}  // namespace
}  // namespace twolane::test
