#include "transport/redelivery.hpp"

#include <gtest/gtest.h>

namespace twolane::detail {
namespace {

using namespace std::chrono_literals;

TEST(Returns, AreTheLargerOfTheBrokersTwoCounts) {
  EXPECT_EQ(returns_of({"q"}, {{"x-delivery-count", 2}}, true), 2);
  EXPECT_EQ(returns_of({"q"}, {{"x-acquired-count", 3}}, true), 3);
  EXPECT_EQ(returns_of({"q"}, {{"x-delivery-count", 1}, {"x-acquired-count", 4}}, true), 4);
  EXPECT_EQ(returns_of({"q"}, {{"x-delivery-count", 5}, {"x-acquired-count", 4}}, true), 5);
}

TEST(Returns, AreUnknownOnAFirstDeliveryAndWhereTheQueueDoesNotCount) {
  EXPECT_EQ(returns_of({"q"}, {{"x-delivery-count", 2}}, false), std::nullopt);
  EXPECT_EQ(returns_of({"q"}, {}, true), std::nullopt);
  EXPECT_EQ(returns_of({"q"}, {{"x-delivery-count", "many"}}, true), std::nullopt);
  EXPECT_EQ(returns_of({"q", QueueType::classic}, {{"x-delivery-count", 2}}, true), std::nullopt);
}

TEST(Returns, StayInRangeWhateverASenderWrote) {
  EXPECT_EQ(returns_of({"q"}, {{"x-delivery-count", -7}}, true), 1);
  EXPECT_EQ(returns_of({"q"}, {{"x-acquired-count", std::int64_t{1} << 60}}, true), 1'000'000'000);
}

TEST(ACancelledConsumer, TimedOutOnlyIfItsQueueExistsAndItHeldAnOldDelivery) {
  EXPECT_TRUE(is_consumer_timeout(true, 30min));
  EXPECT_FALSE(is_consumer_timeout(false, 30min));
  EXPECT_FALSE(is_consumer_timeout(true, 20ms));
  EXPECT_FALSE(is_consumer_timeout(true, std::nullopt));
}

}  // namespace
}  // namespace twolane::detail
