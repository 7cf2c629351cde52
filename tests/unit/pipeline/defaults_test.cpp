// What a bus does with no policy and no option given.

#include "unit/policy/cases.hpp"

namespace twolane::test {
namespace {

template <class Exception>
void expect_a_minutes_outage_parks_none(int messages, const Exception& exception) {
  TestBus bus;
  int handled = 0;
  bus.subscribe_command<Book>(
      [&](const Book&) {
        if (bus.elapsed() < 60s) throw exception;
        ++handled;
      },
      never_rejects);
  for (int count = 0; count < messages; ++count) {
    bus.deliver(Book{std::to_string(count)});
  }
  bus.run_retries();
  EXPECT_THAT(bus.parked(), IsEmpty());
  EXPECT_EQ(handled, messages);
}

TEST(DefaultPolicy, AMinutesOutageParksNothing) {
  expect_a_minutes_outage_parks_none(1, InfrastructureError("the database is down"));
  expect_a_minutes_outage_parks_none(3, NetworkError());
  expect_a_minutes_outage_parks_none(500, NetworkError());
}

class BadMessages : public ::testing::Test {
 protected:
  BadMessages() {
    bus.subscribe_command<Book>(
        [](const Book& command) {
          if (command.seat.starts_with("bad")) throw NetworkError();
        },
        never_rejects);
  }

  TestBus bus;
};

TEST_F(BadMessages, ALoneOneGetsFourAttemptsHoweverManyCameBefore) {
  for (int count = 0; count < 5; ++count) {
    bus.deliver(Book{"bad"});
    EXPECT_EQ(bus.run_retries().back().attempt, 4);
    bus.deliver(Book{"good"});
  }
  EXPECT_THAT(bus.parked(), SizeIs(5));
}

TEST_F(BadMessages, ABurstOfThemHoldsUpNoGoodOneAndStillEnds) {
  for (int count = 0; count < 20; ++count) {
    bus.deliver(Book{"bad" + std::to_string(count)});
  }
  bus.advance(10s);
  EXPECT_EQ(bus.deliver(Book{"good"}).outcome, Outcome::handled);
  bus.run_retries();
  EXPECT_THAT(bus.parked(), SizeIs(20));
}

TEST(OneAnswer, AnUnroutableCommandBeforeTheEventsGivesTheFaultAlone) {
  TestBus bus;
  bus.make_unroutable<Charge>();
  bus.subscribe_command<Book>(
      [](const Book& command, Context& context) {
        context.send(Charge{1});
        context.publish(Booked{command.seat});
      },
      never_rejects);
  EXPECT_EQ(bus.deliver(Book{"1"}).outcome, Outcome::parked);
  EXPECT_THAT(bus.published<Booked>(), IsEmpty());
  EXPECT_THAT(bus.published<Faulted<Book>>(), SizeIs(1));
}

TEST(OneAnswer, AnUnroutableCommandAfterAnEventGivesTheEventsAlone) {
  TestBus bus;
  bus.make_unroutable<Charge>();
  bus.subscribe_command<Book>(
      [](const Book&, Context& context) {
        context.publish(Booked{"before"});
        context.send(Charge{1});
        context.publish(Booked{"after"});
      },
      never_rejects);
  EXPECT_THAT(bus.deliver(Book{"1"}).exception_message, HasSubstr("cannot publish to payments.charge"));
  EXPECT_THAT(bus.parked(), SizeIs(1));
  EXPECT_THAT(bus.published<Booked>(), SizeIs(2));
  EXPECT_THAT(bus.published<Faulted<Book>>(), IsEmpty());
}

}  // namespace
}  // namespace twolane::test
