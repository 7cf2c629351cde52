// Asynchronous sends and requests behind a callback that is slow.

#include <gmock/gmock.h>

#include <atomic>

#include <twolane/twolane.hpp>

#include "support/mailbox.hpp"

namespace twolane::test {
namespace {

struct Ticked {
  static constexpr std::string_view topic = "callbacks.ticked";
  int number = 0;
};
TWOLANE_JSON(Ticked, number)

struct Tick {
  static constexpr std::string_view topic = "callbacks.tick";
  int number = 0;
};
TWOLANE_JSON(Tick, number)

constexpr int most_waiting_callbacks = 10'000;

TEST(AsynchronousSends, WaitForASlowCallbackAndAllEnd) {
  constexpr int total = most_waiting_callbacks + 500;
  Gate gate;
  std::atomic<int> sent = 0;
  std::atomic<int> confirmed = 0;
  Bus bus({.url = "memory://slow-callback", .service = "callbacks", .send_timeout = patience});
  std::jthread sender([&] {
    for (; sent < total; ++sent) {
      bus.publish_async(Ticked{}, [&](const std::exception_ptr& error) {
        gate.pass();
        if (!error) ++confirmed;
      });
    }
  });
  ASSERT_TRUE(eventually([&] { return sent >= most_waiting_callbacks; }));
  // A sender that did not wait would have passed the bound while these were sent.
  for (int count = 0; count < 1000; ++count) {
    bus.publish(Ticked{});
  }
  EXPECT_EQ(sent, most_waiting_callbacks);
  gate.open();
  EXPECT_TRUE(eventually([&] { return confirmed == total; }));
}

TEST(AsynchronousSends, FromACallbackDoNotWaitForThatCallback) {
  constexpr int total = most_waiting_callbacks + 500;
  std::atomic<int> confirmed = 0;
  Bus bus({.url = "memory://sending-callback", .service = "callbacks", .send_timeout = 2 * patience});
  bus.publish_async(Ticked{}, [&](const std::exception_ptr&) {
    for (int count = 0; count < total; ++count) {
      bus.publish_async(Ticked{}, [&](const std::exception_ptr& error) { confirmed += error ? 0 : 1; });
    }
  });
  EXPECT_TRUE(eventually([&] { return confirmed == total; }));
}

TEST(Requests, BehindACallbackThatNeverReturnsFailAndDoNotPileUp) {
  Gate gate;
  Bus bus({.url = "memory://stuck-callback", .service = "callbacks", .send_timeout = std::chrono::milliseconds(50)});
  const auto ask_without_end = [&] {
    // No queue takes the command, so each request ends at once.
    for (int count = 0; count < 10 * most_waiting_callbacks; ++count) {
      bus.request<Ticked>(Tick{}, [&](const auto&) { gate.pass(); });
    }
  };
  EXPECT_THAT(ask_without_end, ::testing::ThrowsMessage<PublishError>(::testing::HasSubstr("are not returning")));
  gate.open();
}

}  // namespace
}  // namespace twolane::test
