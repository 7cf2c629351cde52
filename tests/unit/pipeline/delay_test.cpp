#include "wire/delay.hpp"

#include <numeric>

#include "unit/policy/cases.hpp"
#include "unit/random.hpp"

namespace twolane::test {
namespace {

TEST(DelayLevels, TheUsualWaitsPassThroughOneQueue) {
  EXPECT_THAT(detail::levels_for(2s), ElementsAre(2s));
  EXPECT_THAT(detail::levels_for(60s), ElementsAre(60s));
  EXPECT_THAT(detail::levels_for(15min), ElementsAre(600s, 300s));
  EXPECT_THAT(detail::delay_levels(), SizeIs(35));
}

TEST(DelayLevels, AnyWaitIsNeverShortAndHardlyLongAndVisitsNoLevelTwice) {
  const auto check = [](milliseconds wait) {
    const std::vector<milliseconds> levels = detail::levels_for(wait);
    const milliseconds sum = std::accumulate(levels.begin(), levels.end(), 0ms);
    return sum >= wait && sum - wait < std::max(10ms, wait / 200) && levels.size() <= 8 &&
           std::ranges::adjacent_find(levels, std::less_equal()) == levels.end();
  };
  EXPECT_TRUE(check(1ms) && check(Retries::longest_wait) && check(Retries::longest_wait - 1ms));
  EXPECT_TRUE(rc::check([&] {
    for (int count = 0; count < 100; ++count) {
      RC_ASSERT(check(1ms + milliseconds(any_int(0, 1 << any_int(0, 30))) * any_int(1, 3)));
    }
  }));
}

class DelayInATestBus : public ::testing::Test {
 protected:
  DelayInATestBus() {
    bus.subscribe_command<Book>([this](const Book&, Context& context) { context.send(Charge{1}, {.delay = delay}); },
                                never_rejects);
  }

  milliseconds delay = 15min;
  TestBus bus;
};

TEST_F(DelayInATestBus, AFollowUpGoesOutWhenTheClockGetsThereWithItsCorrelationId) {
  bus.deliver(Book{}, {.correlation_id = "c1"});
  bus.run_retries();
  bus.advance(15min - 1ms);
  EXPECT_THAT(bus.published(), IsEmpty());
  bus.advance(1ms);
  ASSERT_THAT(bus.published<Charge>(), SizeIs(1));
  EXPECT_EQ(bus.published().at(0).correlation_id, "c1");
}

TEST_F(DelayInATestBus, ACommandThatNoQueueTakesIsParkedWhenItFallsDue) {
  bus.make_unroutable<Charge>();
  bus.deliver(Book{});
  EXPECT_THAT(bus.advance(15min).at(0).exception_message, HasSubstr("payments.charge after its delay"));
  EXPECT_THAT(bus.parked<Charge>(), SizeIs(1));
}

TEST_F(DelayInATestBus, ADelayOutOfRangeIsRefusedWithTheCause) {
  delay = -1ms;
  EXPECT_THAT(bus.deliver(Book{}).exception_message, HasSubstr("the delay is negative"));
  EXPECT_THAT([&] { bus.publish(Booked{}, {.delay = Retries::longest_wait + 1ms}); },
              ThrowsMessage<PublishError>(HasSubstr("longer than 49 days")));
  bus.publish(Booked{}, {.delay = Retries::longest_wait});
  bus.advance(Retries::longest_wait);
  EXPECT_THAT(bus.published<Booked>(), SizeIs(1));
}

}  // namespace
}  // namespace twolane::test
