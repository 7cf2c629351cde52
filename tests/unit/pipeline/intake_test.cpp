#include "intake/intake.hpp"

#include <set>

#include "intake/quarantine.hpp"
#include "unit/policy/cases.hpp"
#include "unit/random.hpp"

namespace twolane::test {
namespace {

using detail::Arrival;
using detail::Clock;
using detail::Delivery;
using detail::Intake;

/// A delivery that has come back `returns` times, from a queue that says so or from one that does not.
Delivery delivery(int returns = 0, bool counted = true, std::uint64_t tag = 0, Clock::time_point arrived = {}) {
  return {std::make_unique<detail::Envelope>(),
          {.tag = tag},
          returns > 0,
          arrived,
          counted && returns > 0 ? std::optional(returns) : std::nullopt};
}

TEST(Quarantine, ThreeReturnsMakeASuspectOrOneWhereNobodyCounts) {
  EXPECT_FALSE(detail::is_suspect(delivery(2), true));
  EXPECT_TRUE(detail::is_suspect(delivery(3), true));
  EXPECT_FALSE(detail::is_suspect(delivery(0, false), false));
  EXPECT_TRUE(detail::is_suspect(delivery(1, false), false));
}

TEST(Quarantine, ACountThatTheSenderCouldHaveWrittenClearsNobody) {
  EXPECT_TRUE(detail::is_suspect(delivery(1), false));
}

TEST(Quarantine, HoweverOftenTheBusGivesAMessageBackItBecomesNoSuspect) {
  for (const bool counted : {true, false}) {
    int returns = 0;
    for (int round = 0; round < 20; ++round) {
      const Delivery next = delivery(returns, counted);
      EXPECT_FALSE(detail::is_suspect(next, counted));
      returns = detail::may_return_in_place(next, counted, false) ? returns + 1 : 0;
    }
  }
}

TEST(Quarantine, StartsInAHeaderAndReturnsAddUp) {
  const Delivery renewed = delivery(2);
  renewed.message->headers["twolane-starts"] = 2;
  EXPECT_EQ(detail::unfinished_starts(renewed), 4);
}

class FlowControl : public ::testing::Test {
 protected:
  FlowControl() {
    intake.start();
    EXPECT_EQ(intake.take_actions().push, true);
  }

  void receive(std::initializer_list<int> returns) {
    for (const int count : returns) {
      intake.receive({delivery(count)});
    }
  }

  Intake intake{{.prefetch = 10, .longest_wait = 1min, .breaker = CircuitBreaker{.threshold = 2}}};
  const Clock::time_point start = {};
};

TEST_F(FlowControl, DeliveriesThatWaitTooLongGoBackAndAreFetchedUntilTheQueueIsEmpty) {
  receive({0, 0});
  intake.tick(start + 59s);
  EXPECT_FALSE(intake.has_actions());
  intake.tick(start + 61s);
  const Intake::Actions actions = intake.take_actions();
  EXPECT_EQ(actions.push, false);
  EXPECT_THAT(actions.give_back, SizeIs(2));
  ASSERT_EQ(intake.work(), Intake::Work::fetch);
  intake.begin_fetch();
  intake.end_fetch(std::nullopt, start + 62s);
  EXPECT_EQ(intake.take_actions().push, true);
}

TEST_F(FlowControl, AfterAConsumerTimeoutDeliveriesWaitAQuarterOfIt) {
  intake.lose(8s, start);
  intake.begin_fetch();
  intake.end_fetch(Arrival{delivery(1)}, start);
  intake.tick(start + 2100ms);
  EXPECT_THAT(intake.take_actions().give_back, SizeIs(1));
}

TEST_F(FlowControl, AnOpenBreakerGivesAllBackAndProbesOneAtATime) {
  receive({0, 0, 0});
  intake.failed({1}, start);
  intake.failed({2}, start);
  EXPECT_THAT(intake.take_actions().give_back, SizeIs(3));
  intake.tick(start + 4s);
  EXPECT_EQ(intake.work(), Intake::Work::none);
  intake.tick(start + 5s);
  ASSERT_EQ(intake.work(), Intake::Work::fetch);
  intake.begin_fetch();
  intake.end_fetch(Arrival{delivery()}, start + 5s);
  intake.take();
  EXPECT_EQ(intake.work(), Intake::Work::none);
  intake.finished({.succeeded = true, .fetched = true});
  EXPECT_EQ(intake.take_actions().push, true);
}

TEST_F(FlowControl, AStopCopiesAtOnceWhatMayNotBeReturnedAndLeavesTheRestForASecond) {
  receive({0, 1, 2, 3});
  intake.stop(start);
  EXPECT_THAT(intake.take_actions().give_back,
              ElementsAre(::testing::Field(&Arrival::suspect, true), ::testing::Field(&Arrival::in_place, false)));
  intake.tick(start + 1100ms);
  EXPECT_THAT(intake.take_actions().give_back, SizeIs(2));
}

TEST(FlowControlWithOneWorker, ASlowHandlersBacklogGoesBackOnlyIfAnotherInstanceReadsTheQueue) {
  Intake intake({.longest_wait = 5min, .order_matters = true});
  intake.start();
  for (int count = 0; count < 10; ++count) {
    intake.receive({delivery()});
  }
  intake.tick(Clock::time_point{} + 2s);
  const Intake::Actions actions = intake.take_actions();
  EXPECT_TRUE(actions.count_other_consumers);
  EXPECT_THAT(actions.give_back, IsEmpty());
  intake.shares_queue();
  EXPECT_THAT(intake.take_actions().give_back, SizeIs(10));
}

TEST(FlowControlProperties, EveryDeliveryLeavesExactlyOnceAndNoneRunsAfterAStop) {
  EXPECT_TRUE(rc::check([] {
    const bool counted = any_bool();
    const bool order_matters = any_bool();
    Intake intake({.workers = any_int(1, 4),
                   .prefetch = any_bool() ? std::optional(any_int(1, 20)) : std::nullopt,
                   .longest_wait = 5s,
                   .breaker = any_bool() ? std::optional(CircuitBreaker{2, 1s}) : std::nullopt,
                   .counts_returns = counted,
                   .order_matters = order_matters});
    intake.start();
    Clock::time_point now;
    std::set<std::uint64_t> held;
    std::uint64_t tags = 0;
    const auto arrival = [&] { return Arrival{delivery(any_int(0, 3), counted, *held.insert(++tags).first, now)}; };
    const auto leave = [&](const std::vector<Arrival>& arrivals) {
      for (const Arrival& each : arrivals) {
        RC_ASSERT(held.erase(each.delivery.receipt.tag) == 1U);
      }
    };

    for (int step = 0; step < 100; ++step) {
      const int event = any_int(0, 9);
      if (event < 4) {
        intake.receive(arrival());
      } else if (event == 4) {
        intake.tick(now += milliseconds(any_int(0, 3000)));
      } else if (event == 5) {
        leave(intake.take_suspects());
      } else if (intake.work() == Intake::Work::fetch) {
        intake.begin_fetch();
        intake.end_fetch(any_bool() ? std::optional(arrival()) : std::nullopt, now);
      } else if (intake.work() == Intake::Work::run) {
        const Arrival taken = intake.take();
        RC_ASSERT(held.erase(taken.delivery.receipt.tag) == 1U);
        RC_ASSERT(!taken.suspect && (taken.fetched || !intake.breaker_open()));
        const bool succeeded = any_bool();
        if (!succeeded) intake.failed({tags}, now);
        intake.finished({succeeded, taken.fetched, taken.delivery.arrived, 1ms, now});
        if (taken.fetched) intake.fetched_settled();
      }
      leave(intake.take_actions().give_back);
    }
    intake.stop(now);
    intake.receive(arrival());
    RC_ASSERT(intake.work() == Intake::Work::none);
    intake.tick(now + 2s);
    leave(intake.take_actions().give_back);
    // With one worker the rest go back with the connection.
    RC_ASSERT(held.empty() || order_matters);
  }));
}

}  // namespace
}  // namespace twolane::test
