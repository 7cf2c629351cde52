#include <future>

#include "integration/transactions/backends.hpp"
#include "wire/copies.hpp"
#include "wire/frame_size.hpp"

namespace twolane::test {
namespace {

/// `Take` under a new name.
struct Withdraw {
  static constexpr std::string_view topic = "stock.withdraw";
  std::string order_id;
};
TWOLANE_JSON(Withdraw, order_id)

void expect_same_messages(const std::vector<testing::WireMessage>& first,
                          const std::vector<testing::WireMessage>& again) {
  ASSERT_EQ(first.size(), again.size());
  for (std::size_t index = 0; index < first.size(); ++index) {
    EXPECT_EQ(first[index].topic, again[index].topic);
    EXPECT_EQ(first[index].body, again[index].body);
    EXPECT_EQ(first[index].message_id, again[index].message_id);
    EXPECT_EQ(first[index].correlation_id, again[index].correlation_id);
    EXPECT_TRUE(first[index].headers == again[index].headers);
  }
}

TEST_P(EachDatabase, ARepeatPublishesTheFirstFollowUpsAndRunsNoHandler) {
  meanwhile = [](Client&, Context& context) {
    const Headers headers{{"text", std::string("a\0\xff", 3)},
                          {"long", std::string(5000, 'x')},
                          {"number", std::int64_t{1} << 40},
                          {"table", HeaderValue::Table{{"list", HeaderValue::Array{true, 1.5}}}}};
    context.send(Deliver{"o1"}, {.correlation_id = "other", .message_id = "chosen", .headers = headers});
    context.outgoing_headers()["tenant"] = "acme";
  };
  TestBus bus;
  serve(bus);
  const auto first = bus.deliver(Take{"o1", 3});
  const auto again = bus.deliver_again();
  EXPECT_EQ(again.outcome, Outcome::handled);
  EXPECT_EQ(first.outgoing.size(), 2);
  expect_same_messages(first.outgoing, again.outgoing);
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(left(), 7);
}

TEST_P(EachDatabase, ARepeatOfADelayedFollowUpWaitsOnlyForTheRest) {
  meanwhile = [](Client&, Context& context) { context.send(Deliver{"o1"}, {.delay = 60min}); };
  TestBus bus;
  serve(bus);
  bus.deliver(Take{"o1"});
  client->run("UPDATE twolane_inbox SET stored_at = " + backend->ago(40min));
  bus.deliver_again();
  bus.advance(18min);
  EXPECT_THAT(bus.published<Deliver>(), IsEmpty());
  bus.advance(4min);
  EXPECT_EQ(bus.published<Deliver>().size(), 1);
  bus.advance(40min);
  EXPECT_EQ(bus.published<Deliver>().size(), 2);
}

TEST_P(EachDatabase, ARejectionUndoesTheWorkAndStandsWhenTheStockHasGrown) {
  TestBus bus;
  serve(bus);
  const auto first = bus.deliver(Take{"o1", 12});
  EXPECT_EQ(first.rejection<Rejected<Take>>().reason, "2 short");
  EXPECT_EQ(first.outgoing.size(), 1);
  EXPECT_EQ(left(), 10);

  client->run("UPDATE stock SET quantity = 100");
  const auto again = bus.deliver_again();
  EXPECT_EQ(again.outcome, Outcome::rejected);
  EXPECT_EQ(again.code, "out_of_stock");
  expect_same_messages(first.outgoing, again.outgoing);
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(left(), 100);
}

TEST_P(EachDatabase, AFailedStatementCanBecomeARejection) {
  client->run("CREATE TABLE orders (id text PRIMARY KEY); INSERT INTO orders VALUES ('o1')");
  meanwhile = [](Client& database, Context&) {
    try {
      database.run("INSERT INTO orders VALUES ('o1')");
    } catch (const std::runtime_error&) {
      throw DomainError("exists", "The order exists");
    }
  };
  TestBus bus;
  serve(bus);
  EXPECT_EQ(bus.deliver(Take{"o1"}).outcome, Outcome::rejected);
  EXPECT_EQ(bus.deliver_again().code, "exists");
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(left(), 10);
}

TEST_P(EachDatabase, AnyOtherFailureLeavesNothingAndItsRetryRunsTheHandler) {
  meanwhile = [](Client&, Context& context) {
    if (context.attempt() == 1) throw std::out_of_range("the mail server is down");
  };
  TestBus bus;
  serve(bus);
  EXPECT_EQ(bus.deliver(Take{"o1"}).exception_type, "std::out_of_range");
  EXPECT_EQ(left(), 10);
  EXPECT_EQ(rows_in("twolane_inbox"), 0);
  EXPECT_EQ(bus.run_retries().at(0).outcome, Outcome::handled);
  EXPECT_EQ(left(), 9);
}

TEST_P(EachDatabase, ARefusalThatIsParkedStoresNothingSoItsReplayRuns) {
  TestBus bus;
  bus.use(transactions());
  bus.subscribe_event<Take>(handler(), on_error(park));
  EXPECT_EQ(bus.deliver(Take{"o1", 12}).outcome, Outcome::parked);
  client->run("UPDATE stock SET quantity = 12");
  EXPECT_EQ(bus.deliver_again().outcome, Outcome::handled);
  EXPECT_EQ(left(), 0);
}

TEST_P(EachDatabase, AMapperThatThrowsStoresNothing) {
  TestBus bus;
  bus.use(transactions());
  bus.subscribe_command<Take>(
      handler(), on_error([](const Take&, const DomainError&) -> Rejected<Take> { throw std::logic_error("broken"); }));
  EXPECT_EQ(bus.deliver(Take{"o1", 12}).note, "the on_error mapper threw");
  EXPECT_EQ(rows_in("twolane_inbox"), 0);
  EXPECT_EQ(left(), 10);
}

TEST_P(EachDatabase, AFollowUpThatCanNeverBePublishedIsNotCommitted) {
  meanwhile = [](Client&, Context& context) { context.send(Deliver{"o1"}, {.message_id = std::string(300, 'x')}); };
  TestBus bus;
  serve(bus);
  EXPECT_EQ(bus.deliver(Take{"o1"}).outcome, Outcome::parked);
  EXPECT_EQ(left(), 10);
}

TEST_P(EachDatabase, AFailureAtCommitTakesTheInfrastructureLaneAndPublishesNothing) {
  client->run(R"(CREATE TABLE orders (id text PRIMARY KEY);
                 CREATE TABLE lines (order_id text REFERENCES orders DEFERRABLE INITIALLY DEFERRED))");
  meanwhile = [](Client& database, Context&) { database.run("INSERT INTO lines VALUES ('none')"); };
  TestBus bus;
  serve(bus);
  const auto result = bus.deliver(Take{"o1"});
  EXPECT_EQ(result.lane, Lane::infrastructure);
  EXPECT_EQ(result.exception_type, "twolane::DatabaseError");
  bus.run_retries();
  EXPECT_EQ(bus.published().size(), 1);
  EXPECT_EQ(bus.published<Faulted<Take>>().size(), 1);
  EXPECT_EQ(left(), 10);
}

TEST_P(EachDatabase, AHandlerThatEndsTheTransactionIsParkedAndItsWorkIsNeverDoneTwice) {
  TestBus bus;
  serve(bus);
  for (const char* sql : {"ROLLBACK", "ROLLBACK; BEGIN", "COMMIT"}) {
    meanwhile = [sql](Client& database, Context&) { database.run(sql); };
    const auto result = bus.deliver(Take{"o1"});
    EXPECT_EQ(result.outcome, Outcome::parked) << sql;
    EXPECT_THAT(result.exception_message, HasSubstr("ended a transaction"));
  }
  meanwhile = nullptr;
  bus.deliver_again();
  EXPECT_EQ(left(), 9);
}

TEST_P(EachDatabase, AHandlerMayUseSavepoints) {
  meanwhile = [](Client& database, Context&) { database.run("SAVEPOINT mine; DELETE FROM stock; ROLLBACK TO mine"); };
  TestBus bus;
  serve(bus);
  EXPECT_EQ(bus.deliver(Take{"o1"}).outcome, Outcome::handled);
  EXPECT_EQ(left(), 9);
}

TEST_P(EachDatabase, AKnownIdWithAnotherBodyIsParked) {
  TestBus bus;
  serve(bus);
  bus.deliver(Take{"o1", 1}, {.message_id = "m1"});
  const auto result = bus.deliver(Take{"o1", 2}, {.message_id = "m1"});
  EXPECT_EQ(result.outcome, Outcome::parked);
  EXPECT_THAT(result.exception_message, HasSubstr(R"(same id "m1" and another body)"));
  EXPECT_THAT(result.published<Taken>(), IsEmpty());
  EXPECT_EQ(left(), 9);
}

TEST_P(EachDatabase, AnIdMayHoldAnyBytes) {
  TestBus bus;
  serve(bus);
  for (const std::string& id : {std::string("a\0b", 3), std::string("a\0c", 3), std::string("\xff'\\ %")}) {
    EXPECT_EQ(bus.deliver(Take{"o1"}, {.message_id = id}).outcome, Outcome::handled);
    bus.deliver_again();
  }
  EXPECT_EQ(left(), 7);
}

TEST_P(EachDatabase, ARepeatIsRecognisedAfterItsTopicIsRenamed) {
  const std::string body = R"({"order_id": "o1", "quantity": 1})";
  const auto run_release = [&](auto subscribe, std::string_view topic, const char* message_id) {
    TestBus bus({.service = "stock"});
    bus.use(transactions());
    subscribe(bus);
    EXPECT_EQ(bus.deliver_body(topic, body, {.message_id = message_id}).outcome, Outcome::handled);
  };
  const auto before = [&](auto... options) {
    return [=, this](Bus& bus) { bus.subscribe_command<Take>(handler(), on_error(generic_rejection), options...); };
  };
  const auto after = [&](auto... options) {
    return [=, this](Bus& bus) {
      bus.subscribe_command<Withdraw>([this](const Withdraw&) { ++runs; }, on_error(generic_rejection),
                                      AlsoAccepts{"stock.take"}, Queue{.name = "stock/stock.take"}, options...);
    };
  };
  run_release(before(), Take::topic, "m1");
  run_release(after(), Take::topic, "m1");
  EXPECT_EQ(runs, 1);

  run_release(before(identified_by(&Take::order_id)), Take::topic, "m2");
  run_release(after(identified_by(&Withdraw::order_id)), Withdraw::topic, "m3");
  EXPECT_EQ(runs, 2);
}

TEST_P(EachDatabase, ACommandWhoseWorkCommittedGetsNoFaultWhenItsFollowUpIsUnroutable) {
  Probe probe(url);
  Bus bus(threaded());
  bus.use(transactions());
  bus.subscribe_command<Take>([](const Take&, Context& context) { context.send(Deliver{"o1"}); },
                              on_error(generic_rejection));
  std::atomic<int> faults = 0;
  bus.subscribe_event<Faulted<Take>>([&](const Faulted<Take>&) { ++faults; }, never_rejects);
  bus.subscribe_event<Taken>([](const Taken&) {}, never_rejects);
  bus.start();
  for (int time = 0; time < 2; ++time) {
    bus.send(Take{"o1"}, {.message_id = "m1"});
    EXPECT_THAT(text_in(probe.take("stock.error"), "twolane-exception-message"), HasSubstr("cannot publish"));
  }
  // The queues take turns, so a fault would have been handled before the second of these.
  for (int time = 0; time < 2; ++time) {
    bus.publish(Taken{});
    log->await(Outcome::handled);
  }
  EXPECT_EQ(faults, 0);
}

TEST_P(EachDatabase, AMessageWithNoIdIsParkedAndItsReplayRuns) {
  Probe probe(url);
  Bus bus(threaded());
  serve(bus);
  bus.start();
  probe.put(Take::topic, {.body = R"({"order_id": "o1", "quantity": 1})"});
  const Envelope parked = probe.take("stock.error");
  EXPECT_THAT(text_in(parked, "twolane-exception-message"), HasSubstr("has no id"));
  EXPECT_EQ(runs, 0);

  const std::string queue = "stock/stock.take";
  probe.put_in_queue(queue, detail::replayed_copy(parked, queue, detail::default_frame_size));
  log->await(Outcome::handled);
  EXPECT_EQ(left(), 9);
}

TEST_P(EachDatabase, ASubscriptionsOwnKeyStandsInForTheId) {
  TestBus bus;
  bus.use(transactions());
  bus.subscribe_command<Take>(handler(), on_error(generic_rejection), identified_by(&Take::order_id));
  const auto first = bus.deliver(Take{"o1"}, {.correlation_id = "first"});
  const auto second = bus.deliver(Take{"o1"}, {.correlation_id = "second"});
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(second.outgoing.at(0).message_id, first.outgoing.at(0).message_id);
  EXPECT_EQ(second.outgoing.at(0).correlation_id, "second");
  EXPECT_THAT(bus.deliver(Take{"o1", 2}).exception_message, HasSubstr(R"(same key "o1" and another body)"));
  EXPECT_THAT(bus.deliver(Take{""}).exception_message, HasSubstr("key is empty"));
  EXPECT_EQ(bus.deliver(Take{"o2"}, {.message_id = first.message_id}).outcome, Outcome::handled);
  EXPECT_EQ(left(), 8);
}

TEST_P(EachDatabase, ARequestThatIsSentAgainIsAnsweredAgain) {
  Bus bus(threaded());
  serve(bus);
  bus.start();
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(std::get<Taken>(bus.request<Taken>(Take{"o1"}, {.message_id = "m1"}).get()).left, 9);
  }
}

TEST_P(EachDatabase, EachSubscriberOfAnEventRunsIt) {
  const Transactions shared = transactions();
  for (const auto& [service, queue] : {std::pair{"a", ""}, {"b", ""}, {"b", "b/second"}}) {
    TestBus bus({.service = service});
    bus.use(shared);
    bus.subscribe_event<Take>(handler(), on_error(park), Queue{queue});
    bus.deliver(Take{"o1"}, {.message_id = "m1"});
  }
  EXPECT_EQ(left(), 7);
}

TEST_P(EachDatabase, AReplayAfterTheCommitOnlyPublishes) {
  meanwhile = [](Client&, Context& context) { context.send(Deliver{"o1"}); };
  Probe probe(url);
  Bus bus(threaded());
  serve(bus);
  bus.start();
  bus.send(Take{"o1"});
  const Envelope parked = probe.take("stock.error");
  EXPECT_THAT(text_in(parked, "twolane-exception-message"), HasSubstr("cannot publish to depot.deliver"));

  const std::string deliveries = probe.watch({Deliver::topic});
  const std::string queue = "stock/stock.take";
  probe.put_in_queue(queue, detail::replayed_copy(parked, queue, detail::default_frame_size));
  EXPECT_THAT(probe.take(deliveries).body, HasSubstr("o1"));
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(left(), 9);
}

TEST_P(EachDatabase, OfTwoInstancesWithOneMessageOneRunsAndTheOtherRepeatsItsOutcome) {
  for (const int quantity : {3, 30}) {
    runs = 0;
    Mailbox<bool> arrived;
    meanwhile = [&](Client&, Context&) {
      arrived.take(2);
      if (std::string_view(GetParam()) != "postgres") return;
      EXPECT_TRUE(eventually([&] { return client->number("SELECT count(*) FROM pg_locks WHERE NOT granted") == 1; }));
    };
    std::array<TestBus, 2> instances;
    for (TestBus& bus : instances) {
      bus.use([&](Context&, Next next) {
        arrived.put(true);
        next();
      });
      serve(bus);
      bus.start();
    }
    const auto deliver = [&](TestBus* bus) {
      return bus->deliver(Take{"o1", quantity}, {.message_id = std::to_string(quantity)});
    };
    auto other = std::async(std::launch::async, deliver, &instances[1]);
    const auto result = deliver(&instances[0]);
    EXPECT_EQ(result.outcome, quantity == 3 ? Outcome::handled : Outcome::rejected);
    expect_same_messages(result.outgoing, other.get().outgoing);
    EXPECT_EQ(runs, 1);
    EXPECT_EQ(left(), 7);
  }
}

TEST_P(EachDatabase, EightWorkersThatGetEachMessageThreeTimesDoItsWorkOnce) {
  constexpr int count = 60;
  client->run("UPDATE stock SET quantity = 40");
  Bus bus(threaded(8));
  serve(bus);
  bus.start();
  for (int copy = 0; copy < 3 * count; ++copy) {
    bus.send(Take{"o"}, {.message_id = std::to_string(copy / 3)});
  }
  std::map<Outcome, int> outcomes;
  for (const Report& report : log->reports.take(std::size_t{3} * count)) {
    ++outcomes[report.outcome];
  }
  EXPECT_EQ(outcomes, (std::map<Outcome, int>{{Outcome::handled, 120}, {Outcome::rejected, 60}}));
  EXPECT_EQ(runs, count);
  EXPECT_EQ(left(), 0);
}

TEST_P(EachDatabase, MiddlewareFurtherOutSeesTheRefusalAndCannotUseTheEndedTransaction) {
  TestBus bus;
  bool saw_refusal = false;
  bus.use([&](Context& context, Next next) {
    try {
      next();
    } catch (const DomainError&) {
      saw_refusal = true;
    }
    EXPECT_THROW(backend->join(context), InvariantError);
  });
  serve(bus);
  EXPECT_EQ(bus.deliver(Take{"o1", 12}).outcome, Outcome::rejected);
  EXPECT_TRUE(saw_refusal);
}

}  // namespace
}  // namespace twolane::test
