#include "intake/prefetch_sizer.hpp"

#include "unit/policy/cases.hpp"
#include "unit/random.hpp"

namespace twolane::test {
namespace {

using detail::Clock;
using detail::PrefetchSizer;

constexpr std::size_t fifteen_mib = std::size_t{15} << 20U;

/// Drains a backlog of messages that are alike, one finishing in each `interval`. Returns the time afterwards.
Clock::time_point drain(PrefetchSizer& sizer, int messages, std::size_t bytes, Clock::duration handler_time,
                        Clock::duration interval, Clock::time_point now = {}) {
  const Clock::time_point arrived = now;
  for (int count = 0; count < messages; ++count) {
    sizer.arrived(bytes);
    now += interval;
    sizer.finished(arrived, handler_time, now);
  }
  return now;
}

TEST(AutomaticPrefetch, OneQuickMessageOpensItFully) {
  PrefetchSizer sizer(1);
  drain(sizer, 1, 250, 10us, 10us);
  EXPECT_EQ(sizer.prefetch(), 1024);
}

TEST(AutomaticPrefetch, SlowJobsAreLeftInTheQueueForOtherInstances) {
  PrefetchSizer sizer(1);
  drain(sizer, 50, 250, 1s, 1s);
  EXPECT_EQ(sizer.prefetch(), 2);
}

TEST(AutomaticPrefetch, EveryWorkerGetsAMessageBeforeAnyHasFinished) {
  PrefetchSizer sizer(64);
  sizer.arrived(250);
  EXPECT_EQ(sizer.prefetch(), 65);
}

TEST(AutomaticPrefetch, LargeBodiesStayWithinTheBudgetHoweverQuickTheHandler) {
  PrefetchSizer sizer(64);
  drain(sizer, 50, fifteen_mib, 10us, 10us);
  EXPECT_EQ(sizer.prefetch(), 4);
}

TEST(AutomaticPrefetch, AQuickHandlerThatWaitsItsTurnBehindASlowOneHoldsFew) {
  PrefetchSizer sizer(1);
  drain(sizer, 50, 250, 10us, 1s);
  EXPECT_EQ(sizer.prefetch(), 2);
}

TEST(AutomaticPrefetch, ItShrinksWhenDeliveriesWaitOrWeighTooMuchAndGrowsAgain) {
  PrefetchSizer sizer(1);
  const Clock::time_point now = drain(sizer, 10, 250, 10us, 10us);
  EXPECT_FALSE(sizer.shrink(100, 25'000, now, now + 900ms));
  EXPECT_TRUE(sizer.shrink(100, 25'000, now, now + 1100ms));
  EXPECT_EQ(sizer.prefetch(), 2);
  const Clock::time_point later = drain(sizer, 50, 250, 10us, 10us, now + 2s);
  EXPECT_EQ(sizer.prefetch(), 1024);

  sizer.arrived(fifteen_mib);
  EXPECT_TRUE(sizer.shrink(5, 5 * fifteen_mib, later, later));
  EXPECT_EQ(sizer.prefetch(), 4);
}

TEST(AutomaticPrefetch, UnderAnySteadyLoadItSettlesAndGivesNothingBack) {
  EXPECT_TRUE(rc::check([] {
    const int workers = any_int(1, 200);
    const std::size_t bytes = std::size_t{1} << any_int(0, 27);
    const std::chrono::microseconds handler_time(std::int64_t{1} << any_int(0, 24));
    PrefetchSizer sizer(workers);
    Clock::time_point now = drain(sizer, 100, bytes, handler_time, handler_time / workers);
    const int settled = sizer.prefetch();
    RC_ASSERT(settled >= 2 && settled <= std::max(1024, 2 * workers));
    RC_ASSERT(settled <= 4 || settled * bytes <= PrefetchSizer::byte_budget);

    now = drain(sizer, 100, bytes, handler_time, handler_time / workers, now);
    const int waiting = std::max(settled - workers, 1);
    RC_ASSERT(!sizer.shrink(waiting, waiting * bytes, now - waiting * handler_time / workers, now));
    RC_ASSERT(sizer.prefetch() == settled);
  }));
}

}  // namespace
}  // namespace twolane::test
