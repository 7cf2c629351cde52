#include <atomic>
#include <set>

#include <pqxx/pqxx>
#include <twolane/classifiers/libpqxx.hpp>

#include "integration/classifiers/service.hpp"
#include "sales.hpp"
#include "support/postgres.hpp"

// libpqxx 6.4 does not free libpq's result when a connection is lost during a statement.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libpq.so\n"; }

namespace twolane::test {
namespace {

using sales::CancelOrder;
using sales::OrderCanceled;
using sales::OrderPlaced;
using sales::PlaceOrder;

/// Holds rows of the stock, so that a test knows where the handlers stand.
class StockLock {
 public:
  StockLock(const std::string& database, const std::string& products) : connection_(database) {
    work_.exec("SELECT FROM stock WHERE product IN (" + products + ") FOR UPDATE");
  }

 private:
  pqxx::connection connection_;
  pqxx::work work_{connection_};
};

class Sales : public Service {
 protected:
  Sales() : Service({PlaceOrder::topic, CancelOrder::topic}) {}

  static void TearDownTestSuite() { postgres.reset(); }

  // Not in SetUpTestSuite, where a failure would have the tests reported as skipped.
  void SetUp() override {
    if (!postgres) postgres.emplace();
    postgres->start();
    execute("SET client_min_messages = warning; DROP SCHEMA public CASCADE; CREATE SCHEMA public");
    sales::create_tables(postgres->connection_string());
    execute("INSERT INTO stock SELECT unnest(ARRAY['tea', 'milk', 'cups', 'pots']), 1000");
  }

  static pqxx::result execute(const std::string& sql) {
    pqxx::connection connection(postgres->connection_string());
    return pqxx::nontransaction(connection).exec(sql);
  }
  static int number(const std::string& sql) { return execute(sql)[0][0].as<int>(); }
  static int stock_of(const std::string& product) {
    return number("SELECT quantity FROM stock WHERE product = '" + product + "'");
  }
  static bool blocked_sessions_reach(int count) {
    return eventually([&] { return number("SELECT count(*) FROM pg_locks WHERE NOT granted") == count; });
  }
  static PlaceOrder tea(const std::string& order_id, int quantity = 1) {
    return {order_id, "ann", {{"tea", quantity}}};
  }

  void serve(Bus& bus) {
    const auto is_fraud = [this](const std::string& customer) {
      ++fraud_checks;
      if (fraud_check_outages.fetch_sub(1) > 0) throw sales::FraudDetectionUnavailable("fraud detection is down");
      return customer == "mallory";
    };
    sales::subscribe(bus, postgres->connection_string(), is_fraud, timing);
    bus.start();
  }

  void expect_retry_after_losing_the_server(void (Postgres::*end)()) {
    timing.soon = {100'000, 20ms};
    // Only the first attempt sleeps: a sequence is not rolled back. The crash must not lose that, hence the checkpoint.
    execute(R"(
      CREATE SEQUENCE attempts;
      CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS
        $$ BEGIN IF nextval('attempts') = 1 THEN PERFORM pg_sleep(3600); END IF; RETURN NEW; END $$;
      CREATE TRIGGER stall BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION stall())");
    Bus bus(options());
    serve(bus);
    bus.send(tea("o1"));
    EXPECT_TRUE(
        eventually([] { return number("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == 1; }));
    execute("CHECKPOINT");
    ((*postgres).*end)();

    const Report lost = log->reports.take();
    ASSERT_EQ(lost.outcome, Outcome::retried) << log_line(lost);
    EXPECT_EQ(lost.category, Category::transient);
    postgres->start();
    log->await(Outcome::handled);
    EXPECT_EQ(stock_of("tea"), 999);
  }

  static inline std::optional<Postgres> postgres;
  sales::Timing timing{.soon = {3, 20ms}, .much_later = {2, 40ms}, .breaker = {.probe_interval = 20ms}};
  std::atomic<int> fraud_checks = 0;
  std::atomic<int> fraud_check_outages = 0;
};

TEST_F(Sales, AnOrderIsPlacedAndCanceledOnceHoweverOftenItArrives) {
  Bus bus(options());
  serve(bus);
  for (int copy = 0; copy < 2; ++copy) {
    EXPECT_TRUE(std::holds_alternative<OrderPlaced>(bus.request<OrderPlaced>(tea("o1", 7)).get()));
    EXPECT_EQ(stock_of("tea"), 993);
  }
  for (int copy = 0; copy < 2; ++copy) {
    EXPECT_TRUE(std::holds_alternative<OrderCanceled>(bus.request<OrderCanceled>(CancelOrder{"o1"}).get()));
    EXPECT_EQ(stock_of("tea"), 1000);
  }
}

TEST_F(Sales, BusinessRulesRejectAndLeaveNoOrder) {
  Bus bus(options());
  serve(bus);
  for (const auto& [order, code] : {std::pair{tea("o1", 1001), "insufficient_stock"},
                                    {tea("o2", -1), "invalid_quantity"},
                                    {PlaceOrder{"o3", "mallory", {{"tea", 1}}}, "order_declined"}}) {
    bus.send(order);
    const Report report = log->reports.take();
    EXPECT_EQ(report.outcome, Outcome::rejected);
    EXPECT_EQ(report.code, code);
  }
  EXPECT_EQ(number("SELECT count(*) FROM orders"), 0);
}

TEST_F(Sales, ARealDeadlockIsRetriedAndSucceeds) {
  Bus bus(options(2));
  serve(bus);
  {
    // Each order takes its first product and waits at its second. Let go, each wants the other's first.
    const StockLock lock(postgres->connection_string(), "'cups', 'pots'");
    bus.send(PlaceOrder{"o1", "ann", {{"tea", 1}, {"cups", 1}, {"milk", 1}}});
    bus.send(PlaceOrder{"o2", "bob", {{"milk", 1}, {"pots", 1}, {"tea", 1}}});
    ASSERT_TRUE(blocked_sessions_reach(2));
  }
  for (const Report& report : log->reports.take(2)) {
    EXPECT_EQ(report.outcome, Outcome::handled) << log_line(report);
  }
  EXPECT_GT(fraud_checks, 2);
  EXPECT_EQ(stock_of("tea"), 998);
  EXPECT_EQ(stock_of("cups"), 999);
}

TEST_F(Sales, ARealSyntaxErrorIsParkedAfterOneAttemptWhateverTheDefault) {
  execute("INSERT INTO orders VALUES ('o1', 'ann')");
  execute(R"(
    CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELEKT 1'; RETURN NEW; END $$;
    CREATE TRIGGER audit BEFORE INSERT OR UPDATE ON orders FOR EACH ROW EXECUTE FUNCTION audit())");
  Bus bus(options());
  serve(bus);
  EXPECT_TRUE(std::holds_alternative<Faulted<PlaceOrder>>(bus.request<OrderPlaced>(tea("o2")).get()));
  bus.send(CancelOrder{"o1"});
  for (const std::string_view topic : {PlaceOrder::topic, CancelOrder::topic}) {
    const Envelope parked = probe.take(error_queue);
    EXPECT_EQ(text_in(parked, "twolane-routing-key"), topic);
    EXPECT_EQ(text_in(parked, "twolane-exception-type"), "pqxx::syntax_error");
    EXPECT_EQ(text_in(parked, "twolane-category"), "persistent");
    EXPECT_EQ(header_integer(parked.headers, "twolane-attempts"), 1);
  }
}

TEST_F(Sales, FraudDetectionBeingDownIsRetriedMuchLater) {
  fraud_check_outages = 1;
  Bus bus(options());
  serve(bus);
  bus.send(tea("o1"));
  const Report failure = log->await(Outcome::retried);
  EXPECT_EQ(failure.category, Category::semi_transient);
  EXPECT_EQ(failure.retry_after, timing.much_later.wait);
  EXPECT_EQ(log->await(Outcome::handled).attempt, 2);
}

TEST_F(Sales, CancelingAnUnknownOrderIsParkedAtOnce) {
  Bus bus(options());
  serve(bus);
  bus.send(CancelOrder{"unknown"});
  const Envelope parked = probe.take(error_queue);
  EXPECT_EQ(text_in(parked, "twolane-exception-type"), "sales::OrderNotFound");
  EXPECT_EQ(header_integer(parked.headers, "twolane-attempts"), 1);
}

TEST_F(Sales, AShutdownDuringAStatementIsTransient) { expect_retry_after_losing_the_server(&Postgres::stop); }

TEST_F(Sales, ACrashDuringAStatementIsTransient) { expect_retry_after_losing_the_server(&Postgres::crash); }

TEST_F(Sales, StoppingPostgresOpensTheBreakerAndParksNoneOf500) {
  constexpr int count = 500;
  {
    // This run only declares the queue, so that the orders are all waiting when the next one starts.
    Bus bus(options());
    serve(bus);
    bus.stop();
    Mailbox<bool> confirmed;
    for (int order = 0; order < count; ++order) {
      bus.send_async(tea(std::to_string(order)), [&](const std::exception_ptr& error) { confirmed.put(!error); });
    }
    ASSERT_THAT(confirmed.take(count), ::testing::Each(true));
  }
  postgres->stop();
  Bus bus(options(4));
  serve(bus);
  log->await("breaker is open");

  // Probes are an interval apart, so these outlast both schedules together, 140 ms, several times over.
  for (int failures = 0; failures < 40; ++failures) {
    const Report report = log->reports.take();
    ASSERT_NE(report.outcome, Outcome::parked) << log_line(report);
    EXPECT_EQ(report.exception_type, "twolane::DatabaseUnavailable");
  }
  EXPECT_TRUE(bus.health().breakers.at(0).open);

  postgres->start();
  for (std::set<std::string> handled; handled.size() < count;) {
    const Report report = log->reports.take();
    ASSERT_NE(report.outcome, Outcome::parked) << log_line(report);
    if (report.outcome == Outcome::handled) handled.insert(report.message_id);
  }
  EXPECT_FALSE(bus.health().breakers.at(0).open);
  bus.stop();
  EXPECT_FALSE(probe.try_take(error_queue));
  EXPECT_EQ(number("SELECT count(*) FROM orders"), count);
  EXPECT_EQ(stock_of("tea"), 1000 - count);
}

}  // namespace
}  // namespace twolane::test
