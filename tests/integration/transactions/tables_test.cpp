#include <future>

#include "integration/transactions/backends.hpp"

namespace twolane::test {
namespace {

TEST_P(EachDatabase, TablesMayBeMadeByHand) {
  const auto deliver = [&] {
    TestBus bus;
    serve(bus, {.create_tables = false});
    return bus.deliver(Take{"o1"}).outcome;
  };
  EXPECT_THAT(deliver, ThrowsMessage<ConfigurationError>(HasSubstr("has no twolane tables")));
  client->run(std::string(backend->schema()));
  EXPECT_EQ(deliver(), Outcome::handled);
}

TEST_P(EachDatabase, TablesOfALaterVersionAreRefusedAtTheStart) {
  client->run(std::string(backend->schema()) + "UPDATE twolane_version SET version = 2");
  const auto start = [&] {
    TestBus bus;
    serve(bus);
    bus.start();
  };
  EXPECT_THAT(start, ThrowsMessage<ConfigurationError>(HasSubstr("have version 2")));
}

TEST_P(EachDatabase, InstancesThatStartAtOnceMakeTheTablesOnce) {
  std::array<std::future<Outcome>, 6> instances;
  for (auto& instance : instances) {
    instance = std::async(std::launch::async, [this] {
      TestBus bus;
      serve(bus);
      return bus.deliver(Take{"o1"}).outcome;
    });
  }
  for (auto& instance : instances) {
    EXPECT_EQ(instance.get(), Outcome::handled);
  }
  EXPECT_EQ(rows_in("twolane_version"), 1);
}

// The bytes below were written out from docs/runtime/transactions.md. They must stay readable, so never change them.
constexpr std::string_view stored_event =
    "01 0000000000000000"                       // an event, with no delay
    "0000000b 73746f636b2e74616b656e"           // stock.taken
    "00000013 2480 00000008 01745300000001 78"  // the header t: x
    "0163 026931"                               // the ids c and i1
    "00000002 7b7d";                            // {}

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

void expect_stored_event(const testing::WireMessage& message) {
  EXPECT_EQ(message.topic, "stock.taken");
  EXPECT_EQ(message.message_id, "i1");
  EXPECT_EQ(message.correlation_id, "c");
  EXPECT_EQ(header_text(message.headers, "t"), "x");
  EXPECT_EQ(message.body, "{}");
}

TEST_P(EachDatabase, RowsOfFormatOneAreRead) {
  const auto bytes = [&](const std::string& hex) { return backend->bytes(without_spaces(hex)); };
  const auto digest = [&](const std::string& hex) {
    return std::string_view(GetParam()) == "postgres" ? "'" + hex + "'" : bytes(hex);
  };
  client->run(std::string(backend->schema()));
  client->run("INSERT INTO twolane_outbox (stored_at, service, topic, message) VALUES (" + backend->ago(0min) +
              ", 'test', 'stock.taken', " + bytes("01" + std::string(stored_event)) + ")");
  client->run("INSERT INTO twolane_inbox VALUES (" + digest("34d0268b7a8497aa39442061501f12fd") + ", " +
              digest("f2227e9b3cb134690b6878605b8f5368") + ", " + backend->ago(0min) +
              ", 0, 'test', 'stock.take', 'm1', " +
              bytes("01 01 00000002 6e6f 00000001 45 00000001 72 00000001" + std::string(stored_event)) + ")");
  TestBus bus;
  serve(bus);
  bus.run_pending();
  expect_stored_event(bus.published().at(0));

  const auto result = bus.deliver_body(Take::topic, R"({"order_id":"o1","quantity":1})", {.message_id = "m1"});
  EXPECT_EQ(result.outcome, Outcome::rejected);
  EXPECT_EQ(result.code, "no");
  expect_stored_event(result.outgoing.at(0));
}

TEST_P(EachDatabase, AnOutcomeThatCannotBeReadIsParkedAndNotRunAgain) {
  TestBus bus;
  serve(bus);
  bus.deliver(Take{"o1"});
  for (const auto& [hex, reason] : {std::pair{"0200", "has format 2"}, {"01000000000101", "damaged"}}) {
    client->run("UPDATE twolane_inbox SET outcome = " + backend->bytes(hex));
    EXPECT_THAT(bus.deliver_again().exception_message, HasSubstr(reason));
  }
  EXPECT_EQ(runs, 1);
}

}  // namespace
}  // namespace twolane::test
