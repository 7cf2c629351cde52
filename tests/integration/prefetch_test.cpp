// A source's prefetch, changed while it is read.

#include <gmock/gmock.h>

#include <deque>
#include <random>

#include "support/mailbox.hpp"
#include "support/probe.hpp"
#include "wire/ids.hpp"

namespace twolane::test {
namespace {

using detail::Delivery;
using detail::Disposition;

struct QueueKind {
  const char* name;
  bool in_memory;
  QueueType type;
};

class Prefetch : public ::testing::TestWithParam<QueueKind> {
 protected:
  void TearDown() override {
    transport->close(detail::Clock::now() + patience);
    if (!GetParam().in_memory) delete_queues(url, {queue->name});
  }

  /// Fills the queue with bodies that count from "0", and begins to read it.
  void read(int backlog, int prefetch) {
    transport->connect({});
    source = transport->open({.queue = *queue, .prefetch = prefetch, .on_deliveries = [this](auto& deliveries) {
                                for (Delivery& delivery : deliveries) {
                                  arrived.put(std::move(delivery));
                                }
                              }});
    publish(backlog);
    confirmed.take(backlog);
    transport->set_flow(source, true);
  }

  /// It does not wait for the confirms.
  void publish(int count) {
    for (; count > 0; --count) {
      transport->publish({.message = {.routing_key = queue->name, .body = std::to_string(published++)},
                          .queue = queue,
                          .done = [this](const detail::PublishResult&) { confirmed.put(true); }});
    }
  }

  void hold(std::size_t count) {
    while (held.size() < count) {
      const Delivery& delivery = held.emplace_back(arrived.take());
      ASSERT_EQ(delivery.message->body, std::to_string(next++));
      ASSERT_FALSE(delivery.redelivered);
    }
  }

  void acknowledge(std::size_t count) {
    for (; count > 0; --count, held.pop_front()) {
      transport->settle(held.front().receipt, Disposition::ack);
    }
  }

  /// The queue's next message is fetched from behind all that the broker would push.
  void expect_to_hold_exactly(std::size_t count) {
    hold(count);
    const std::optional<Delivery> fetched = transport->fetch(source);
    ASSERT_TRUE(fetched);
    EXPECT_EQ(fetched->message->body, std::to_string(next++));
    transport->settle(fetched->receipt, Disposition::ack);
  }

  const std::shared_ptr<detail::QueueSpec> queue =
      std::make_shared<detail::QueueSpec>("prefetch-" + detail::random_id(), GetParam().type);
  const std::string url = GetParam().in_memory ? "memory://" + queue->name : broker_url();
  Mailbox<Delivery> arrived;
  Mailbox<bool> confirmed;
  const detail::TransportFactory factory = detail::transport_factory({.url = url, .service = "prefetch"});
  const std::shared_ptr<detail::Transport> transport = factory([](Level, const std::string&) {});
  detail::SourceId source = 0;
  std::deque<Delivery> held;
  int published = 0;
  int next = 0;
};

TEST_P(Prefetch, GrowsWhileNothingIsAcknowledged) {
  read(100, 2);
  expect_to_hold_exactly(2);
  transport->set_prefetch(source, 16);
  hold(16);
  acknowledge(2);
  expect_to_hold_exactly(16);
}

TEST_P(Prefetch, ShrinksAsDeliveriesAreAcknowledged) {
  read(100, 16);
  hold(16);
  transport->set_prefetch(source, 2);
  acknowledge(14);
  expect_to_hold_exactly(2);
  acknowledge(2);
  expect_to_hold_exactly(2);
}

TEST_P(Prefetch, ChangesUnderLoadLoseRepeatAndReorderNothing) {
  constexpr int backlog = 2000;
  read(backlog, 4);
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  while (next < backlog) {
    if (next % 40 == 0) transport->set_prefetch(source, 1 << random() % 9);
    ASSERT_NO_FATAL_FAILURE(hold(1));
    acknowledge(1);
  }
  transport->close(detail::Clock::now() + patience);
  EXPECT_FALSE(Probe(url).try_take(queue->name));
}

TEST_P(Prefetch, AChangeWhileMessagesArriveAtAnEmptyQueueRequeuesNone) {
  read(0, 1000);
  transport->sync();
  for (int change = 1; change <= 5; ++change) {
    transport->set_prefetch(source, change % 2 == 0 ? 1000 : 999);
    // Too few to use up the prefetch.
    for (int step = 0; step < 60; ++step) {
      publish(3);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    ASSERT_NO_FATAL_FAILURE(hold(180));
    acknowledge(180);
  }
}

TEST_P(Prefetch, AChangeOnAnEmptyQueueAppliesToTheNextBacklog) {
  read(1, 2);
  hold(1);
  transport->set_prefetch(source, 16);
  publish(100);
  confirmed.take(100);
  hold(16);
  acknowledge(2);
  expect_to_hold_exactly(16);
}

TEST_P(Prefetch, WhatIsRequeuedUnderAnEnforcedSmallerPrefetchStaysInTheQueue) {
  read(10, 16);
  hold(10);
  transport->set_prefetch(source, 2);
  transport->enforce_prefetch(source);
  for (const Delivery& delivery : held) {
    transport->settle(delivery.receipt, Disposition::requeue);
  }
  arrived.take(2);
  EXPECT_TRUE(eventually([&] { return transport->fetch(source).has_value(); }));
}

TEST_P(Prefetch, ADeliveryWhoseConfirmsNeverComeDoesNotHoldUpLaterAcks) {
  read(600, 512);
  hold(512);
  transport->awaits_confirms(held.front().receipt);
  held.pop_front();
  acknowledge(511);
  hold(88);
}

TEST_P(Prefetch, ADeliveryThatWentBackSaysHowOftenWhereTheQueueCounts) {
  read(1, 1);
  for (int returns = 0; returns < 3; ++returns) {
    const Delivery delivery = arrived.take();
    const bool counted = returns > 0 && GetParam().type == QueueType::quorum;
    EXPECT_EQ(delivery.returns, counted ? std::optional(returns) : std::nullopt);
    transport->settle(delivery.receipt, Disposition::requeue);
  }
}

INSTANTIATE_TEST_SUITE_P(On, Prefetch,
                         ::testing::Values(QueueKind{"Memory", true, QueueType::quorum},
                                           QueueKind{"Quorum", false, QueueType::quorum},
                                           QueueKind{"Classic", false, QueueType::classic}),
                         [](const auto& kind) { return kind.param.name; });

}  // namespace
}  // namespace twolane::test
