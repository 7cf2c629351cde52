#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "integration/behaviour/scene.hpp"

namespace twolane::test {
namespace {

/// Each `Reserve` has its key in `order_id`, and its number within that key in `quantity`.
class Order : public Scene {
 protected:
  void subscribe(Bus& bus, const std::function<void(const Reserve&, Context&)>& work, FailPolicy policy = {}) {
    bus.subscribe_command<Reserve>(
        [this, work](const Reserve& command, Context& context) {
          begin(command);
          try {
            work(command, context);
          } catch (...) {
            end(command, false);
            throw;
          }
          end(command, true);
        },
        ordered_by(&Reserve::order_id), std::move(policy));
  }

  static void send(Bus& bus, const std::vector<std::string>& keys, int each) {
    Mailbox<bool> confirmed;
    for (int number = 0; number < each; ++number) {
      for (const std::string& key : keys) {
        bus.send_async(Reserve{key, number}, [&](const std::exception_ptr& error) { confirmed.put(!error); });
      }
    }
    EXPECT_THAT(confirmed.take(keys.size() * each), ::testing::Each(true));
  }

  /// The keys of the messages that have succeeded.
  Mailbox<std::string> done;

 private:
  void begin(const Reserve& command) {
    const std::lock_guard lock(mutex_);
    EXPECT_TRUE(running_.insert(command.order_id).second) << command.order_id << " runs twice at once";
    EXPECT_EQ(command.quantity, next_[command.order_id]) << "key " << command.order_id;
  }

  void end(const Reserve& command, bool succeeded) {
    const std::lock_guard lock(mutex_);
    running_.erase(command.order_id);
    if (!succeeded) return;
    next_[command.order_id] = command.quantity + 1;
    done.put(command.order_id);
  }

  std::mutex mutex_;
  std::set<std::string> running_;
  std::map<std::string, int> next_;
};

TEST_F(Order, SubscriptionsThatShareAQueueAreHandledInItsOrder) {
  const Queue queue{service + ".chosen"};
  Mailbox<std::string> runs;
  Bus bus(options());
  bus.subscribe_command<Reserve>([&](const Reserve& command) { runs.put("reserve " + command.order_id); }, queue);
  bus.subscribe_command<Ship>([&](const Ship& command) { runs.put("ship " + command.order_id); }, queue);
  bus.start();
  bus.stop();
  std::vector<std::string> expected;
  for (const std::string order : {"1", "2", "3"}) {
    bus.send(Reserve{order});
    bus.send(Ship{order});
    expected.insert(expected.end(), {"reserve " + order, "ship " + order});
  }
  bus.start();
  EXPECT_EQ(runs.take(6), expected);
}

TEST_F(Order, DifferentKeysRunAtOnceAndEachKeepsItsOrderThroughRetries) {
  Gate together;
  Mailbox<int> entered;
  Bus bus(options(4));
  subscribe(
      bus,
      [&](const Reserve& command, Context& context) {
        entered.put(0);
        together.pass();
        if (command.quantity % 40 == 7 && context.attempt() < 3) throw std::runtime_error("not yet");
        context.publish(Reserved{command.order_id});
      },
      quick_retries(2));
  bus.start();
  send(bus, {"a", "b", "c", "d", "e"}, 60);
  entered.take(4);
  together.open();
  done.take(300);
  expect_nothing_left(bus);
  EXPECT_FALSE(probe.try_take(work_queue() + "/held"));
}

TEST_F(Order, AWaitingMessageHoldsBackNoOtherKeyHoweverManyWaitBehindItAndKeepsItsWaitThroughARestart) {
  std::atomic<int> failures = 0;
  Bus bus(options(2, 10));
  subscribe(
      bus,
      [&](const Reserve& command, Context&) {
        if (command.order_id != "stuck") return;
        ++failures;
        throw std::runtime_error("not yet");
      },
      FailPolicy().transient_retries({1, 1h}));
  bus.start();
  send(bus, {"stuck"}, 100);
  send(bus, {"free"}, 5);
  EXPECT_THAT(done.take(5), ::testing::Each("free"));
  bus.stop();
  bus.start();
  send(bus, {"later"}, 1);
  EXPECT_EQ(done.take(), "later");
  EXPECT_EQ(failures, 1);
}

TEST_F(Order, ItHoldsThroughCleanRestartsOfTwoInstancesAndNothingRunsTwice) {
  const auto work = [](const Reserve& command, Context& context) {
    if (command.quantity % 25 == 3 && context.attempt() == 1) throw std::runtime_error("not yet");
    std::this_thread::sleep_for(1ms);
  };
  Bus first(options(4));
  Bus second(options(4));
  for (Bus* bus : {&first, &second}) {
    subscribe(*bus, work, quick_retries(1));
    bus->start();
  }
  send(first, {"a", "b", "c", "d", "e", "f"}, 100);
  for (int restart = 0; restart < 6; ++restart) {
    done.take(40);
    Bus& bus = restart % 2 == 0 ? first : second;
    bus.stop();
    bus.start();
  }
  done.take(600 - 6 * 40);
  second.stop();
  expect_nothing_left(first);
  EXPECT_EQ(log->notices.size(), 0) << log->notices.take().text;
}

TEST_F(Order, ItHoldsWhenMessagesArriveAtAnEmptyQueueDuringAStop) {
  constexpr int burst = 200;
  Bus bus(options(2));
  subscribe(bus, [](const Reserve&, Context&) {});
  bus.start();
  Bus sender(other_options());
  sender.send(Reserve{"a", 0});
  done.take();
  for (int round = 0; round < 4; ++round) {
    for (int number = 1; number <= burst; ++number) {
      sender.send_async(Reserve{"a", round * burst + number}, [](const std::exception_ptr&) {});
    }
    bus.stop();
    bus.start();
    done.take(burst);
  }
  expect_nothing_left(bus);
}

TEST_F(Order, MessagesThatWaitLongAreRenewedBeforeTheConsumerTimeoutAndKeepTheirOrder) {
  BusOptions impatient = options(2);
  impatient.max_delivery_wait = 100ms;
  Bus bus(impatient);
  subscribe(bus, [](const Reserve&, Context&) { std::this_thread::sleep_for(40ms); });
  bus.start();
  send(bus, {"a"}, 20);
  done.take(20);
  expect_nothing_left(bus);
}

}  // namespace
}  // namespace twolane::test
