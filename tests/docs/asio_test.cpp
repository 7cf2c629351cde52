// The Asio code of docs/runtime/subscribing.md, which is run as well as compiled.

#include <gtest/gtest.h>

// Asio 1.22 uses std::exchange without including this.
#include <utility>

#include <asio/co_spawn.hpp>
#include <asio/post.hpp>
#include <asio/thread_pool.hpp>
#include <asio/use_awaitable.hpp>
#include <asio/use_future.hpp>

#include <twolane/testing.hpp>

namespace with_asio {

struct ChargeCard {
  static constexpr std::string_view topic = "payments.charge_card";
  int cents;
};
TWOLANE_JSON(ChargeCard, cents)

struct CardCharged {
  static constexpr std::string_view topic = "payments.card_charged";
  std::string receipt;
};
TWOLANE_JSON(CardCharged, receipt)

asio::awaitable<std::string> charge(int cents);

void subscribe(twolane::Bus& bus, asio::thread_pool& pool) {
  bus.subscribe_command<ChargeCard>(
      [&pool](const ChargeCard& command, twolane::Context& context) {
        const std::string receipt = asio::co_spawn(pool, charge(command.cents), asio::use_future).get();
        context.publish(CardCharged{receipt});
      },
      twolane::on_error(twolane::generic_rejection));
}

asio::awaitable<std::string> charge(int cents) {
  co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
  if (cents < 0) throw twolane::DomainError("negative_amount", "The amount is negative");
  if (cents == 0) throw twolane::InfrastructureError("the gateway is down");
  co_return "receipt-" + std::to_string(cents);
}

TEST(Asio, AHandlerThatWaitsForACoroutineGetsItsResultAndItsExceptions) {
  asio::thread_pool pool(1);
  twolane::testing::TestBus bus;
  subscribe(bus, pool);

  EXPECT_EQ(bus.deliver(ChargeCard{5}).published<CardCharged>().at(0).receipt, "receipt-5");
  EXPECT_EQ(bus.deliver(ChargeCard{-1}).rejection<twolane::Rejected<ChargeCard>>().code, "negative_amount");
  EXPECT_EQ(bus.deliver(ChargeCard{0}).outcome, twolane::Outcome::retried);
}

}  // namespace with_asio
