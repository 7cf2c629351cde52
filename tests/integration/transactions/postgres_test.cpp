// What only a server has: outages, failovers, deadlocks, and commits whose result is unknown.

#include <future>

#include "integration/transactions/backends.hpp"

namespace twolane::test {
namespace {

class OnPostgres : public Stock {
 protected:
  OnPostgres() : Stock("postgres") {}

  void restart() {
    server.start();
    client = backend->connect();
  }

  /// Makes every commit wait for a standby that does not exist, or ends that.
  void require_standby(bool required) {
    const std::string names = required ? "absent" : "";
    client->run("ALTER SYSTEM SET synchronous_standby_names = '" + names + "'");
    if (!required) return void(client->run("SELECT pg_reload_conf()"));
    // After a reload there would be no telling when the setting has reached the commits.
    server.stop();
    restart();
    client->run("CHECKPOINT");
  }

  /// Signals the session whose commit waits for the standby.
  void interrupt_commit(const std::string& function) {
    ASSERT_TRUE(eventually([&] {
      return client->run("SELECT " + function + "(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == "t";
    }));
  }

  Postgres& server = shared_postgres();
};

TEST_F(OnPostgres, ALostConnectionIsAnOutageWhateverTheHandlerThrows) {
  const std::vector<std::function<void()>> reactions{[] { throw std::runtime_error("the driver's own"); },
                                                     [] { throw InvariantError("no rows"); },
                                                     [] { throw DomainError("not_found", "no rows"); }, [] {}};
  TestBus bus({.fail_policy = FailPolicy::persistent_by_default().persistent<InvariantError>()});
  serve(bus);
  for (const auto& react : reactions) {
    meanwhile = [&](Client& database, Context& context) {
      if (context.attempt() > 1) return;
      EXPECT_ANY_THROW(database.run("SELECT pg_terminate_backend(pg_backend_pid())"));
      react();
    };
    const auto result = bus.deliver(Take{"o1"});
    EXPECT_EQ(result.outcome, Outcome::retried);
    EXPECT_EQ(result.exception_type, "twolane::DatabaseUnavailable");
    EXPECT_EQ(bus.run_retries().at(0).outcome, Outcome::handled);
  }
  EXPECT_EQ(left(), 6);
}

TEST_F(OnPostgres, NothingIsParkedInAnOutageOfMinutesEvenWithAShortSchedule) {
  TestBus bus({.fail_policy = FailPolicy::persistent_by_default().transient_retries({2, 100ms})});
  serve(bus);
  meanwhile = [&](Client&, Context&) { server.crash(); };
  bus.deliver(Take{"o1"});
  meanwhile = nullptr;
  bus.deliver(Take{"o2"});
  bus.advance(5min);
  restart();
  bus.run_retries();
  EXPECT_THAT(bus.parked(), IsEmpty());
  EXPECT_EQ(bus.published<Taken>().size(), 2);
  EXPECT_EQ(left(), 8);
}

TEST_F(OnPostgres, ARestartBetweenMessagesCostsNoAttemptAndTheRelayComesBack) {
  Probe probe(url);
  const std::string queue = probe.watch({Deliver::topic});
  Bus bus(threaded());
  serve(bus);
  bus.start();
  server.stop();
  restart();
  bus.send(Take{"o1"});
  EXPECT_EQ(log->reports.take().outcome, Outcome::handled);
  client->send(bus, {"o1"}, {});
  probe.take(queue);
}

TEST_F(OnPostgres, ABusStartsWhileTheServerIsDownButNotWhenItIsRefused) {
  TestBus refused;
  refused.use(postgres::transactions(server.connection_string() + " user=stranger password=secret"));
  EXPECT_THAT([&] { refused.start(); }, ThrowsMessage<ConnectionError>(HasSubstr("stranger")));
  EXPECT_THAT([] { postgres::transactions("postgresql://ann:secret@[broken"); },
              ThrowsMessage<ConfigurationError>(Not(HasSubstr("secret"))));

  server.stop();
  TestBus bus;
  serve(bus);
  EXPECT_EQ(bus.deliver(Take{"o1"}).outcome, Outcome::retried);
  restart();
  EXPECT_EQ(bus.run_retries().at(0).outcome, Outcome::handled);
}

TEST_F(OnPostgres, AFailoverIsAnOutageAndThePromotedStandbyKnowsTheRepeats) {
  {
    TestBus before;
    serve(before);
    before.deliver(Take{"o1"}, {.message_id = "m1"});
  }
  server.stop();
  const Postgres standby(Postgres::StandbyOf{server});
  server.start();
  TestBus bus;
  bus.use(postgres::transactions(server.connection_string() + " host=" + standby.host() + "," + server.host()));
  bus.subscribe_command<Take>(handler(), on_error(generic_rejection));
  bus.start();

  server.crash();
  EXPECT_EQ(bus.deliver(Take{"o1"}, {.message_id = "m1"}).outcome, Outcome::retried);
  client = connect_to_postgres(standby.connection_string());
  ASSERT_EQ(client->run("SELECT pg_promote()"), "t");
  EXPECT_EQ(bus.run_retries().at(0).published<Taken>().at(0).left, 9);
  EXPECT_EQ(bus.deliver(Take{"o2"}).outcome, Outcome::handled);
  EXPECT_EQ(runs, 2);
  EXPECT_EQ(left(), 8);
}

TEST_F(OnPostgres, ACommitWithNoAnswerIsSettledByItsRowOnceAStandbyHasIt) {
  client->run(std::string(backend->schema()));
  for (const char* function : {"pg_terminate_backend", "pg_cancel_backend"}) {
    runs = 0;
    require_standby(true);
    Bus bus(threaded());
    serve(bus);
    bus.start();
    bus.send(Take{"o1"});
    interrupt_commit(function);
    log->await("result is unknown");
    // The row is visible now. Its repeat must wait for the standby in its turn.
    EXPECT_TRUE(eventually(
        [&] { return client->number("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == 1; }));
    EXPECT_EQ(log->reports.size(), 0);
    require_standby(false);
    EXPECT_EQ(log->reports.take().outcome, Outcome::handled);
    EXPECT_EQ(runs, 1);
  }
  EXPECT_EQ(left(), 8);
}

TEST_F(OnPostgres, AHandlerThatGoesOnAfterAFailedStatementPublishesNothing) {
  meanwhile = [](Client& database, Context&) {
    EXPECT_ANY_THROW(database.run("SELECT 1 / 0"));
    EXPECT_ANY_THROW(database.run("SELECT 1"));
  };
  TestBus bus;
  serve(bus);
  const auto result = bus.deliver(Take{"o1"});
  EXPECT_EQ(result.lane, Lane::infrastructure);
  EXPECT_THAT(result.exception_message, HasSubstr("division by zero"));
  EXPECT_THAT(result.outgoing, IsEmpty());
  EXPECT_EQ(left(), 10);
}

TEST_F(OnPostgres, ADeadlockIsRetriedEvenWhenTheHandlerCallsItARefusal) {
  client->run("CREATE TABLE other (quantity integer); INSERT INTO other VALUES (0)");
  client->run("BEGIN; SET LOCAL deadlock_timeout = '1h'; UPDATE other SET quantity = 1");
  std::future<void> rival;
  meanwhile = [&](Client& database, Context&) {
    if (runs == 1) {
      rival = std::async(std::launch::async, [&] { client->run("UPDATE stock SET quantity = 20; COMMIT"); });
      eventually([&] { return database.number("SELECT count(*) FROM pg_locks WHERE NOT granted") == 1; });
    }
    try {
      database.run("UPDATE other SET quantity = 2");
    } catch (const std::runtime_error&) {
      throw DomainError("not_updated", "No row was updated");
    }
  };
  TestBus bus({.fail_policy = FailPolicy::persistent_by_default()});
  bus.use(transactions());
  bus.subscribe_command<Take>(
      [&](const Take& command, Context& context) {
        // Otherwise the second run could lock the stock before the rival wakes, and cause a second deadlock.
        if (runs == 1) rival.wait();
        take(command, context);
      },
      on_error(generic_rejection));
  const auto result = bus.deliver(Take{"o1"});
  rival.get();
  EXPECT_EQ(result.outcome, Outcome::handled);
  EXPECT_EQ(result.outgoing.size(), 1);
  EXPECT_EQ(runs, 2);
  EXPECT_EQ(left(), 19);
}

TEST_F(OnPostgres, AConflictThatLastsGoesToThePolicyAsTransient) {
  meanwhile = [](Client& database, Context&) { database.run("DO $$ BEGIN RAISE serialization_failure; END $$"); };
  TestBus bus({.fail_policy = FailPolicy::persistent_by_default()});
  serve(bus);
  const auto result = bus.deliver(Take{"o1"});
  EXPECT_EQ(result.outcome, Outcome::retried);
  EXPECT_EQ(result.exception_type, "twolane::TransactionConflict");
}

TEST_F(OnPostgres, AtStricterIsolationAReadThenAWriteLosesNoUpdate) {
  for (const auto& [isolation, name] : {std::pair{postgres::Isolation::repeatable_read, "repeatable read"},
                                        {postgres::Isolation::serializable, "serializable"}}) {
    client->run("UPDATE stock SET quantity = 30");
    Bus bus(threaded(4));
    bus.use(postgres::transactions(server.connection_string(), {.isolation = isolation}));
    bus.subscribe_command<Take>(
        [&, name = name](const Take&, Context& context) {
          const auto database = backend->join(context);
          EXPECT_EQ(database->run("SHOW transaction_isolation"), name);
          const int quantity = database->number("SELECT quantity FROM stock");
          database->run("UPDATE stock SET quantity = " + std::to_string(quantity - 1));
        },
        never_rejects, FailPolicy().transient_retries({1000, 1ms}));
    bus.start();
    for (int copy = 0; copy < 60; ++copy) {
      bus.send(Take{"o"}, {.message_id = name + std::to_string(copy / 2)});
    }
    for (int copy = 0; copy < 60; ++copy) {
      log->await(Outcome::handled);
    }
    EXPECT_EQ(left(), 0);
  }
}

TEST_F(OnPostgres, AHandlerMayChangeTheSearchPathAndCommitsAreAlwaysFlushed) {
  meanwhile = [](Client& database, Context&) {
    EXPECT_EQ(database.run("SHOW synchronous_commit"), "on");
    database.run("SET LOCAL search_path = tenant");
  };
  TestBus bus;
  bus.use(postgres::transactions(server.connection_string() + " options=--synchronous_commit=off"));
  bus.subscribe_command<Take>(handler(), on_error(generic_rejection));
  EXPECT_EQ(bus.deliver(Take{"o1"}).outcome, Outcome::handled);
}

TEST_F(OnPostgres, AHandlerMayTakeAnotherRoleOrBecomeReadOnly) {
  TestBus bus;
  serve(bus);
  for (const char* statement :
       {"SET LOCAL ROLE pg_monitor", "SELECT set_config('role', 'pg_monitor', false)", "SET TRANSACTION READ ONLY"}) {
    meanwhile = [&](Client& database, Context&) { database.run(statement); };
    EXPECT_EQ(bus.deliver(Take{"o1"}).outcome, Outcome::handled) << statement;
  }
  EXPECT_EQ(runs, 3);
  EXPECT_EQ(left(), 7);
}

TEST_F(OnPostgres, MessagesLeaveInTheOrderOfTheirCommits) {
  TestBus bus;
  bus.use(transactions());
  const auto slow = backend->connect();
  slow->run("BEGIN");
  slow->send(bus, {"sent first"}, {});
  client->send(bus, {"committed first"}, {});
  slow->run("COMMIT");
  bus.run_pending();
  ASSERT_EQ(bus.published().size(), 2);
  EXPECT_EQ(bus.published<Deliver>()[0].order_id, "committed first");
}

TEST_F(OnPostgres, TheCleanUpPassesOverARowThatIsInUse) {
  Bus bus(threaded());
  serve(bus, {.keep_for = 1min});
  bus.start();
  for (const char* id : {"held", "free"}) {
    bus.send(Take{"o1"}, {.message_id = id});
    log->await(Outcome::handled);
  }
  bus.stop();
  client->run("UPDATE twolane_inbox SET stored_at = stored_at - interval '1 hour'");
  client->run("BEGIN; SELECT 1 FROM twolane_inbox WHERE message_key = 'held' FOR UPDATE");
  bus.start();
  EXPECT_TRUE(eventually([&] { return rows_in("twolane_inbox") == 1; }));
  client->run("COMMIT");
}

}  // namespace
}  // namespace twolane::test
