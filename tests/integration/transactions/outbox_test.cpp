#include <list>

#include "integration/transactions/backends.hpp"

namespace twolane::test {
namespace {

std::vector<std::string> orders_in(const std::vector<testing::WireMessage>& messages) {
  std::vector<std::string> orders;
  orders.reserve(messages.size());
  for (const auto& message : messages) {
    orders.push_back(message.is<Taken>() ? message.as<Taken>().order_id : message.as<Deliver>().order_id);
  }
  return orders;
}

TEST_P(EachDatabase, AMessageGoesOutIfAndOnlyIfItsTransactionCommits) {
  TestBus bus;
  bus.use(transactions());
  client->run("BEGIN");
  client->send(bus, {"rolled back"}, {});
  client->run("ROLLBACK; BEGIN");
  client->publish(bus, {"first"}, {.correlation_id = "c1", .message_id = "m1", .headers = {{"tenant", "o'hara"}}});
  client->send(bus, {"second"}, {});
  bus.run_pending();
  EXPECT_THAT(bus.published(), IsEmpty());

  client->run("COMMIT");
  bus.run_pending();
  ASSERT_THAT(orders_in(bus.published()), ElementsAre("first", "second"));
  EXPECT_EQ(bus.published()[0].message_id, "m1");
  EXPECT_EQ(bus.published()[0].correlation_id, "c1");
  EXPECT_EQ(header_text(bus.published()[0].headers, "tenant"), "o'hara");
  EXPECT_EQ(rows_in("twolane_outbox"), 0);
}

TEST_P(EachDatabase, ADelayCountsFromTheSendAndHoldsUpNoOtherMessage) {
  TestBus bus;
  bus.use(transactions());
  client->send(bus, {"later"}, {.delay = 60min});
  client->send(bus, {"overdue"}, {.delay = 30min});
  client->run("UPDATE twolane_outbox SET stored_at = " + backend->ago(40min));
  bus.advance(18min);
  EXPECT_THAT(orders_in(bus.published()), ElementsAre("overdue"));
  bus.advance(4min);
  EXPECT_THAT(orders_in(bus.published()), ElementsAre("overdue", "later"));
}

TEST_P(EachDatabase, WhatOneInstanceLeftGoesOutThroughAnotherOfTheSameService) {
  {
    TestBus gone({.service = "shop"});
    gone.use(transactions());
    client->send(gone, {"o1"}, {});
  }
  for (const auto& [service, count] : {std::pair{"other", 0}, {"shop", 1}}) {
    TestBus bus({.service = service});
    bus.use(transactions());
    bus.run_pending();
    EXPECT_EQ(bus.published().size(), count);
  }
}

TEST_P(EachDatabase, SeveralInstancesRelayEachMessageOnceAndInOrder) {
  Probe probe(url);
  const std::string queue = probe.watch({Deliver::topic});
  std::list<Bus> instances;
  for (int count = 0; count < 3; ++count) {
    instances.emplace_back(threaded()).use(transactions());
    instances.back().start();
  }
  int sent = 0;
  for (int round = 0; round < 10; ++round) {
    for (Bus& bus : instances) {
      client->run("BEGIN");
      for (int count = round == 5 ? 300 : 3; count > 0; --count) {
        client->send(bus, {"o"}, {.message_id = std::to_string(sent++)});
      }
      client->run("COMMIT");
    }
  }
  for (int number = 0; number < sent; ++number) {
    ASSERT_EQ(probe.take(queue).properties.message_id, std::to_string(number));
  }
  instances.clear();
  EXPECT_FALSE(probe.try_take(queue));
}

TEST_P(EachDatabase, ACommitWakesAnIdleRelayOfABusThatWasNeverStarted) {
  Probe probe(url);
  const std::string queue = probe.watch({Deliver::topic});
  Bus bus(threaded());
  bus.use(transactions());
  // A relay that only looked now and then would need over three minutes.
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int round = 0; round < 40; ++round) {
    client->run("BEGIN");
    client->send(bus, {"o"}, {});
    client->run("COMMIT");
    probe.take(queue);
    ASSERT_TRUE(eventually([&] { return rows_in("twolane_outbox") == 0; }));
    ASSERT_LT(std::chrono::steady_clock::now(), deadline);
  }
}

TEST_P(EachDatabase, AStopSendsWhatWasJustCommitted) {
  Probe probe(url);
  const std::string queue = probe.watch({Deliver::topic});
  {
    Bus bus(threaded());
    bus.use(transactions());
    client->send(bus, {"o1"}, {});
  }
  EXPECT_TRUE(probe.try_take(queue));
}

TEST_P(EachDatabase, ACommandThatNoQueueTakesHoldsItsOwnTopicUntilOneDoes) {
  Probe probe(url);
  const std::string events = probe.watch({Taken::topic});
  Bus bus(threaded());
  bus.use(transactions());
  client->run("BEGIN");
  for (int number = 0; number < 300; ++number) {
    client->send(bus, {"o"}, {.message_id = std::to_string(number)});
  }
  client->publish(bus, {"behind"}, {});
  client->run("COMMIT");
  EXPECT_THAT(log->await("cannot go out").text, HasSubstr("depot.deliver"));
  probe.take(events);

  const std::string commands = probe.watch({Deliver::topic});
  for (int number = 0; number < 300; ++number) {
    ASSERT_EQ(probe.take(commands).properties.message_id, std::to_string(number));
  }
}

TEST_P(EachDatabase, LargeMessagesGoOutWhole) {
  TestBus bus;
  bus.use(transactions());
  const std::string large(std::size_t{5} << 20U, 'x');
  client->send(bus, {large}, {});
  client->send(bus, {"small"}, {});
  bus.run_pending();
  EXPECT_TRUE(orders_in(bus.published()) == (std::vector<std::string>{large, "small"}));
}

TEST_P(EachDatabase, SendingIsRefusedWithoutTheMiddlewareOrPastALimit) {
  TestBus bus;
  EXPECT_THAT([&] { client->send(bus, {"o1"}, {}); }, ThrowsMessage<ConfigurationError>(HasSubstr("Bus::use")));
  bus.use(transactions());
  EXPECT_THROW(client->send(bus, {"o1"}, {.message_id = std::string(300, 'x')}), PublishError);
}

}  // namespace
}  // namespace twolane::test
