// libpqxx code in the middleware's transaction, and libpqxx's exceptions. scripts/test-libpqxx also builds this with
// the current libpqxx.

#include <gtest/gtest.h>

#include <twolane/classifiers/libpqxx.hpp>
#include <twolane/postgres/libpqxx.hpp>
#include <twolane/testing.hpp>

#include "support/postgres.hpp"

namespace twolane::test {
namespace {

struct Mark {
  static constexpr std::string_view topic = "sql.run";
  std::string sql;
  bool refuse = false;
};
TWOLANE_JSON(Mark, sql, refuse)

TEST(Libpqxx, JoinsTheMessagesTransactionAndSendsInItsOwn) {
  Postgres server;
  pqxx::connection outside(server.connection_string());
  pqxx::nontransaction(outside).exec("CREATE TABLE marks (mark int)");
  const auto marks = [&] { return pqxx::nontransaction(outside).exec("SELECT count(*) FROM marks")[0][0].as<int>(); };

  testing::TestBus bus;
  bus.use(postgres::transactions(server.connection_string()));
  bus.subscribe_command<Mark>(
      [](const Mark& command, Context& context) {
        postgres::work(context).exec("INSERT INTO marks VALUES (1)");
        if (context.attempt() == 1) postgres::work(context).exec(command.sql);
        // Out of habit. It must commit nothing.
        postgres::work(context).commit();
        if (command.refuse) throw DomainError("no", "No");
      },
      on_error(generic_rejection));

  EXPECT_EQ(bus.deliver(Mark{"SELECT 1"}).outcome, Outcome::handled);
  EXPECT_EQ(bus.deliver(Mark{"SELECT 1", true}).outcome, Outcome::rejected);
  EXPECT_EQ(bus.deliver(Mark{"SELEKT 1"}).exception_type, "pqxx::syntax_error");
  EXPECT_EQ(bus.deliver(Mark{"SELECT pg_terminate_backend(pg_backend_pid())"}).exception_type,
            "twolane::DatabaseUnavailable");
  EXPECT_EQ(marks(), 1);
  bus.run_retries();
  EXPECT_EQ(marks(), 3);

  for (const bool commits : {false, true}) {
    pqxx::work own(outside);
    postgres::send(bus, own, Mark{"SELECT 1"});
    postgres::publish(bus, own, Mark{"SELECT 2"});
    if (commits) own.commit();
  }
  bus.run_pending();
  EXPECT_EQ(marks(), 5);
}

TEST(Libpqxx, ErrorsHaveTheCategoryOfTheirStateEvenWhereLibpqxxDropsIt) {
  Postgres server;
  const auto category_of = [&](const std::string& sql) -> std::optional<Category> {
    pqxx::connection connection(server.connection_string());
    try {
      pqxx::nontransaction(connection).exec(sql);
    } catch (const std::exception& error) {
      return classifiers::libpqxx()(error);
    }
    return std::nullopt;
  };
  EXPECT_EQ(category_of("CREATE TABLE stock (); SET ROLE pg_monitor; SELECT FROM public.stock"), Category::persistent);
  for (const std::string state : {"08006", "23505", "25006", "25P04", "40000", "40001", "40002", "40003", "40P01",
                                  "42501", "42P01", "53100", "53200", "53300", "55P03", "57014", "P0001"}) {
    EXPECT_EQ(category_of("DO $$ BEGIN RAISE EXCEPTION USING ERRCODE = '" + state + "'; END $$"),
              classifiers::of_sqlstate(state))
        << state;
  }
}

}  // namespace
}  // namespace twolane::test
