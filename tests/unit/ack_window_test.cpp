#include "transport/amqp/ack_window.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>

namespace twolane::detail::amqp {
namespace {

using Frame = AckWindow::Frame;

AckWindow window_of(std::uint64_t deliveries) {
  AckWindow window;
  for (std::uint64_t tag = 1; tag <= deliveries; ++tag) {
    window.delivered(tag, {});
  }
  return window;
}

TEST(AckWindow, ARunOfAcksTakesOneFrame) {
  AckWindow window = window_of(5);
  for (const int tag : {2, 1, 4, 3}) {
    window.settle(tag, Disposition::ack);
  }
  EXPECT_THAT(window.take_frames(), ::testing::ElementsAre(Frame{4, Disposition::ack, true}));
  EXPECT_FALSE(window.has_frames());
}

TEST(AckWindow, AcksThatWaitForAnEarlierDeliveryShareItsFrame) {
  AckWindow window = window_of(6);
  window.awaits_confirms(3);
  EXPECT_FALSE(window.oldest_awaits_confirms());
  for (const int tag : {1, 2, 4, 5}) {
    window.settle(tag, Disposition::ack);
  }
  EXPECT_TRUE(window.oldest_awaits_confirms());
  EXPECT_THAT(window.take_frames_in_turn(), ::testing::ElementsAre(Frame{2, Disposition::ack, true}));
  window.settle(3, Disposition::ack);
  EXPECT_FALSE(window.oldest_awaits_confirms());
  EXPECT_THAT(window.take_frames_in_turn(), ::testing::ElementsAre(Frame{5, Disposition::ack, true}));
  EXPECT_FALSE(window.has_frames());
}

TEST(AckWindow, AnUnknownOrRepeatedTagSendsNothing) {
  AckWindow window = window_of(1);
  window.settle(1, Disposition::ack);
  window.take_frames();
  window.settle(1, Disposition::ack);
  window.settle(9, Disposition::ack);
  EXPECT_FALSE(window.has_frames());
}

TEST(AckWindow, TheBrokerEndsUpWithExactlyWhatWasSettled) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<std::uint8_t, bool, bool>>& steps) {
    constexpr std::uint64_t deliveries = 24;
    AckWindow window = window_of(deliveries);
    std::map<std::uint64_t, Disposition> asked;
    std::map<std::uint64_t, Disposition> broker;
    for (const auto& [number, ack, flush] : steps) {
      const Disposition disposition = ack ? Disposition::ack : Disposition::requeue;
      window.settle(number % deliveries + 1, disposition);
      asked.emplace(number % deliveries + 1, disposition);
      if (!flush && number % 2 == 0) continue;
      for (const Frame& frame : flush ? window.take_frames() : window.take_frames_in_turn()) {
        RC_ASSERT(!broker.contains(frame.tag));
        for (std::uint64_t tag = frame.multiple ? 1 : frame.tag; tag <= frame.tag; ++tag) {
          broker.emplace(tag, frame.disposition);
        }
      }
      RC_ASSERT(std::ranges::includes(asked, broker));
      if (flush) RC_ASSERT(broker == asked);
    }
  }));
}

}  // namespace
}  // namespace twolane::detail::amqp
