#include "intake/breaker.hpp"

#include "unit/policy/cases.hpp"

namespace twolane::test {
namespace {

class BreakerStates : public ::testing::Test {
 protected:
  bool first(std::size_t message, std::chrono::seconds at = 0s) { return breaker.failed({message, true}, start + at); }
  bool again(std::size_t message, std::chrono::seconds at = 0s) { return breaker.failed({message, false}, start + at); }
  void open_it() {
    for (const std::size_t message : {1, 2, 3}) {
      first(message);
    }
    ASSERT_TRUE(breaker.open());
  }

  detail::Breaker breaker{CircuitBreaker{.threshold = 3, .probe_interval = 5s}};
  const detail::Breaker::Time start = {};
};

TEST_F(BreakerStates, ItOpensAtTheThresholdOfDifferentMessages) {
  EXPECT_FALSE(first(1) || again(1) || again(1) || first(2) || again(1));
  EXPECT_TRUE(first(3));
}

TEST_F(BreakerStates, MessagesThatLookAlikeAreDifferentAtTheirFirstAttempts) {
  EXPECT_FALSE(first(1) || first(1));
  EXPECT_TRUE(first(1));
}

TEST_F(BreakerStates, ASuccessStartsTheCountAgain) {
  first(1);
  first(2);
  breaker.succeeded(false);
  EXPECT_FALSE(first(3));
}

TEST_F(BreakerStates, FailuresOlderThanItsWindowDoNotCount) {
  EXPECT_FALSE(first(1) || first(2, 200s) || first(3, 301s));
  EXPECT_TRUE(first(4, 302s));
}

TEST_F(BreakerStates, ItProbesAnIntervalAfterTheLastFailure) {
  open_it();
  EXPECT_EQ(breaker.probe_at(), start + 5s);
  EXPECT_TRUE(again(1, 6s));
  EXPECT_EQ(breaker.probe_at(), start + 11s);
}

TEST_F(BreakerStates, AProbesSuccessClosesItAndAnOlderHandlersDoesNot) {
  open_it();
  breaker.succeeded(false);
  EXPECT_TRUE(breaker.open());
  breaker.succeeded(true);
  EXPECT_FALSE(breaker.open());
}

TEST_F(BreakerStates, AProbeThatFindsNoMessageClosesItUntilTheNextFailure) {
  open_it();
  breaker.found_nothing();
  EXPECT_FALSE(breaker.open());
  EXPECT_TRUE(first(4));
}

TEST_F(BreakerStates, ItExcusesNoFailureOnceItHasGivenUpAndDoesAgainAfterASuccess) {
  open_it();
  EXPECT_TRUE(again(1, 2h - 1s));
  EXPECT_FALSE(again(1, 2h));
  breaker.succeeded(true);
  EXPECT_TRUE(!first(4, 3h) && !first(5, 3h) && first(6, 3h));
}

class BreakerInABus : public ::testing::Test {
 protected:
  BreakerInABus() {
    bus.subscribe_command<Book>(
        [this](const Book& command) {
          if (down || command.seat == "bad") throw Timeout();
          if (command.seat == "taken") throw SoldOut();
        },
        on_error(generic_rejection), FailPolicy().circuit_breaker({.threshold = 3, .probe_interval = 5s}));
  }

  void deliver(std::initializer_list<const char*> seats) {
    for (const char* seat : seats) {
      bus.deliver(Book{seat});
    }
  }
  bool is_open() const { return bus.health().breakers.at(0).open; }
  long count(Outcome outcome) const { return std::ranges::count(bus.results(), outcome, &Result::outcome); }

  bool down = true;
  TestBus bus;
};

TEST_F(BreakerInABus, AnHourOfOutageCostsOneProbeAnIntervalAndParksNothing) {
  deliver({"1", "2", "3"});
  EXPECT_EQ(bus.deliver(Book{"4"}).attempt, 0);
  EXPECT_THAT(bus.advance(1h), SizeIs(720));
  down = false;
  bus.advance(5s);
  EXPECT_EQ(count(Outcome::handled), 4);
  EXPECT_THAT(bus.parked(), IsEmpty());
}

TEST_F(BreakerInABus, ABadMessageAtTheHeadDelaysItsClosingByOneProbeAndThenHasItsFullSchedule) {
  deliver({"1", "2", "bad"});
  down = false;
  EXPECT_THAT(bus.advance(5s), ElementsAre(::testing::Field(&Result::outcome, Outcome::requeued)));
  bus.advance(5s);
  EXPECT_FALSE(is_open());
  bus.run_retries();
  EXPECT_EQ(count(Outcome::retried), 2 + 3);
  EXPECT_EQ(bus.parked<Book>().at(0).seat, "bad");
}

TEST_F(BreakerInABus, RejectedProbesFollowEachOtherAtOnceAndAnEmptyQueueIsConsumedAgain) {
  deliver({"taken", "taken", "taken"});
  down = false;
  bus.advance(5s);
  EXPECT_EQ(count(Outcome::rejected), 3);
  EXPECT_FALSE(is_open());
  EXPECT_EQ(bus.deliver(Book{"1"}).outcome, Outcome::handled);
}

TEST_F(BreakerInABus, BadMessagesAnHourApartNeverOpenIt) {
  down = false;
  for (int count = 0; count < 5; ++count) {
    deliver({"bad"});
    EXPECT_THAT(bus.advance(1h), SizeIs(3));
  }
  EXPECT_THAT(bus.parked(), SizeIs(5));
}

TEST_F(BreakerInABus, BadMessagesThatOpenItStillEnd) {
  down = false;
  deliver({"bad", "bad", "bad"});
  bus.advance(119min);
  EXPECT_THAT(bus.parked(), IsEmpty());
  bus.advance(30min);
  EXPECT_THAT(bus.parked(), SizeIs(3));
  EXPECT_EQ(bus.deliver(Book{"1"}).outcome, Outcome::handled);
}

TEST_F(BreakerInABus, AProducerThatReusesOneIdDoesNotKeepItShut) {
  for (int count = 0; count < 3; ++count) {
    bus.deliver(Book{"1"}, {.message_id = "1"});
  }
  EXPECT_TRUE(is_open());
}

}  // namespace
}  // namespace twolane::test
