// What only SQLite has: a file that is busy or full, and a database in memory.

#include "integration/transactions/backends.hpp"

namespace twolane::test {
namespace {

class OnSqlite : public Stock {
 protected:
  OnSqlite() : Stock("sqlite") {}

  std::string path() { return client->run("SELECT file FROM pragma_database_list WHERE name = 'main'"); }
};

TEST_F(OnSqlite, AFileThatStaysBusyIsAnOutage) {
  TestBus bus({.fail_policy = FailPolicy::persistent_by_default()});
  bus.use(sqlite::transactions(path(), {.busy_timeout = 5ms}));
  bus.subscribe_command<Take>(handler(), on_error(generic_rejection));
  client->run("BEGIN IMMEDIATE");
  EXPECT_EQ(bus.deliver(Take{"o1"}).exception_type, "twolane::DatabaseUnavailable");
  bus.advance(2min);
  client->run("COMMIT");
  EXPECT_EQ(bus.run_retries().at(0).outcome, Outcome::handled);
}

TEST_F(OnSqlite, AFullDiskIsAnOutageEvenWhenTheHandlerCallsItARefusal) {
  meanwhile = [](Client& database, Context& context) {
    if (context.attempt() > 1) return;
    database.run("PRAGMA max_page_count = 1");
    EXPECT_ANY_THROW(database.run("INSERT INTO stock VALUES (zeroblob(1000000))"));
    throw DomainError("not_stored", "No row was stored");
  };
  TestBus bus;
  serve(bus);
  EXPECT_THAT(bus.deliver(Take{"o1"}).exception_message, HasSubstr("full"));
  EXPECT_EQ(bus.run_retries().at(0).outcome, Outcome::handled);
  EXPECT_EQ(left(), 9);
}

TEST_F(OnSqlite, AStatementThatAHandlerKeepsHoldsNoLock) {
  std::vector<std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>> kept;
  meanwhile = [&](Client& database, Context& context) {
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(context.get<sqlite::Transaction>().connection(),
                       "UPDATE stock SET quantity = quantity RETURNING 1", -1, &statement, nullptr);
    kept.emplace_back(statement, sqlite3_finalize);
    EXPECT_EQ(sqlite3_step(statement), SQLITE_ROW);
    // This makes the middleware close the connection, with a transaction open.
    if (runs == 2) database.run("ROLLBACK; BEGIN IMMEDIATE");
  };
  TestBus bus;
  serve(bus);
  for (const Outcome outcome : {Outcome::handled, Outcome::parked, Outcome::handled}) {
    EXPECT_EQ(bus.deliver(Take{"o1"}).outcome, outcome);
  }
}

TEST_F(OnSqlite, ADatabaseInMemoryOutlastsAStop) {
  const auto create = [](sqlite3* db) {
    sqlite3_exec(db, "CREATE TABLE IF NOT EXISTS stock AS SELECT 10 AS quantity", nullptr, nullptr, nullptr);
  };
  TestBus bus;
  bus.use(sqlite::transactions(":memory:", {.on_connect = create}));
  bus.subscribe_command<Take>(handler(), on_error(generic_rejection));
  bus.deliver(Take{"o1"});
  bus.stop();
  EXPECT_EQ(bus.deliver_again().published<Taken>().at(0).left, 9);
  EXPECT_EQ(bus.deliver(Take{"o2"}).published<Taken>().at(0).left, 8);
}

TEST_F(OnSqlite, APathThatCannotBeOpenedIsNamed) {
  EXPECT_THAT([&] { sqlite::transactions(path() + "/inside"); },
              ThrowsMessage<DatabaseUnavailable>(HasSubstr("stock.db/inside")));
  EXPECT_THROW(sqlite::transactions(""), ConfigurationError);
}

TEST_F(OnSqlite, SendingLeavesTheCallersLastRowId) {
  TestBus bus;
  bus.use(transactions());
  client->run("BEGIN; INSERT INTO stock (rowid) VALUES (77)");
  client->send(bus, {"o1"}, {});
  EXPECT_EQ(client->number("SELECT last_insert_rowid()"), 77);
  client->run("COMMIT");
}

}  // namespace
}  // namespace twolane::test
