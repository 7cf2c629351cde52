// Fills a queue, has one contender empty it, and prints messages a second. Each contender runs in the same bus, with
// the same handler: one UPDATE and one event.
//
// usage: bench_transactions BUS_URL POSTGRESQL_URL twolane|plain|nservicebus|nservicebus-prepared WORKERS COUNT

#include <condition_variable>
#include <iostream>
#include <mutex>

#include <twolane/postgres.hpp>

namespace {

using Clock = std::chrono::steady_clock;
using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

struct Reserve {
  static constexpr std::string_view topic = "inbox_bench.reserve";
  std::string order_id;
  int product = 0;
};
TWOLANE_JSON(Reserve, order_id, product)

struct Reserved {
  static constexpr std::string_view topic = "inbox_bench.reserved";
  std::string order_id;
};
TWOLANE_JSON(Reserved, order_id)

constexpr int products = 10'000;

struct Statement {
  const char* name;
  const char* sql;
};

constexpr Statement begin{"begin", "BEGIN"};
constexpr Statement commit{"commit", "COMMIT"};
constexpr Statement take{"take", "UPDATE stock SET quantity = quantity - 1 WHERE product = $1"};
// What NServiceBus's SQL persistence does for a message, in its default, optimistic mode.
constexpr Statement look_up{"look_up", "SELECT dispatched, operations FROM their_outbox WHERE message_id = $1"};
constexpr Statement store{"store", "INSERT INTO their_outbox (message_id, operations, version) VALUES ($1, $2, '8.0')"};
constexpr Statement mark{
    "mark",
    "UPDATE their_outbox SET dispatched = true, dispatched_at = now(), operations = '[]' WHERE message_id = $1"};

void check(PGconn* database, PGresult* owned) {
  const Result result(owned, PQclear);
  if (PQresultStatus(owned) == PGRES_FATAL_ERROR) throw twolane::InvariantError(PQerrorMessage(database));
}

void prepare(PGconn* database) {
  for (const Statement& statement : {begin, commit, take, look_up, store, mark}) {
    check(database, PQprepare(database, statement.name, statement.sql, 0, nullptr));
  }
}

void run(PGconn* database, const Statement& statement, std::initializer_list<const char*> values,
         bool prepared = true) {
  const int count = static_cast<int>(values.size());
  check(database, prepared
                      ? PQexecPrepared(database, statement.name, count, values.begin(), nullptr, nullptr, 0)
                      : PQexecParams(database, statement.sql, count, nullptr, values.begin(), nullptr, nullptr, 0));
}

PGconn* own_connection(const std::string& url) {
  thread_local std::unique_ptr<PGconn, decltype(&PQfinish)> connection(nullptr, PQfinish);
  if (!connection) {
    connection.reset(PQconnectdb(url.c_str()));
    prepare(connection.get());
  }
  return connection.get();
}

/// Two round trips, the fewest that let a handler see its statement's result before it commits.
void plain(PGconn* database, const char* product) {
  PQenterPipelineMode(database);
  PQsendQueryPrepared(database, begin.name, 0, nullptr, nullptr, nullptr, 0);
  PQsendQueryPrepared(database, take.name, 1, &product, nullptr, nullptr, 0);
  PQpipelineSync(database);
  for (int statement = 0; statement < 2; ++statement) {
    check(database, PQgetResult(database));
    PQgetResult(database);
  }
  check(database, PQgetResult(database));
  PQexitPipelineMode(database);
  run(database, commit, {});
}

/// It marks the row without waiting for the broker's confirm, which is in its favour.
void nservicebus(PGconn* database, const char* product, twolane::Context& context, bool prepared) {
  const char* const id = context.message_id().c_str();
  const twolane::FollowUp event = context.follow_ups().front();
  const std::string operations = R"([{"MessageId":")" + std::string(event.message_id) + R"(","Topic":")" +
                                 std::string(event.topic) + R"(","Headers":{"CorrelationId":")" +
                                 context.correlation_id() + R"("},"Body":)" + std::string(event.body) + "}]";
  run(database, look_up, {id}, prepared);
  run(database, begin, {}, prepared);
  run(database, take, {product});
  run(database, store, {id, operations.c_str()}, prepared);
  run(database, commit, {}, prepared);
  run(database, mark, {id}, prepared);
}

/// Times all but the first tenth, in which the connections are made.
class Timer final : public twolane::Observer {
 public:
  explicit Timer(int count) : count_(count) {}

  void on_report(const twolane::Report& report) override {
    const std::lock_guard lock(mutex_);
    if (report.outcome != twolane::Outcome::handled) failure_ = log_line(report);
    if (++seen_ == count_ / 10) began_ = Clock::now();
    if (seen_ == count_) took_ = Clock::now() - began_;
    if (seen_ == count_ || !failure_.empty()) ended_.notify_one();
  }
  void on_notice(const twolane::Notice& notice) override { std::cerr << log_line(notice) << '\n'; }

  double rate() {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [this] { return seen_ >= count_ || !failure_.empty(); });
    if (!failure_.empty()) throw std::runtime_error(failure_);
    const int timed = count_ - count_ / 10;
    return timed / took_.count();
  }

 private:
  const int count_;
  std::mutex mutex_;
  std::condition_variable ended_;
  int seen_ = 0;
  std::string failure_;
  Clock::time_point began_;
  std::chrono::duration<double> took_{};
};

double measure(const std::string& bus_url, const std::string& url, const std::string& contender, int workers,
               int count) {
  // It declares the two queues, and keeps a memory:// broker alive.
  twolane::Bus loader({.url = bus_url, .service = "bench"});
  loader.publish(Reserved{});
  {
    twolane::Bus declarer({.url = bus_url, .service = "bench"});
    declarer.subscribe_command<Reserve>([](const Reserve&) {}, twolane::never_rejects);
    declarer.subscribe_event<Reserved>([](const Reserved&) {}, twolane::never_rejects);
    declarer.start();
  }
  for (int number = 1; number < count; ++number) {
    loader.send_async(Reserve{"order-" + std::to_string(number), number % products * 7919 % products},
                      [](const std::exception_ptr& error) {
                        if (error) std::terminate();
                      });
  }
  loader.send(Reserve{"order-0", 0});

  const auto timer = std::make_shared<Timer>(count);
  twolane::Bus bus({.url = bus_url, .service = "bench", .concurrency = workers, .observer = timer});
  if (contender == "twolane") bus.use(twolane::postgres::transactions(url, {.on_connect = prepare}));
  bus.subscribe_command<Reserve>(
      [&](const Reserve& command, twolane::Context& context) {
        context.publish(Reserved{command.order_id});
        const std::string product = std::to_string(command.product);
        if (contender == "twolane") {
          run(context.get<twolane::postgres::Transaction>().connection(), take, {product.c_str()});
        } else if (contender == "plain") {
          plain(own_connection(url), product.c_str());
        } else {
          nservicebus(own_connection(url), product.c_str(), context, contender == "nservicebus-prepared");
        }
      },
      twolane::never_rejects);
  bus.start();
  return timer->rate();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  try {
    std::cout << measure(argv[1], argv[2], argv[3], std::stoi(argv[4]), std::stoi(argv[5])) << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
