// The service of market_chaos.py: traders buy goods from each other, in PostgreSQL. Its argument is its settings, as
// JSON. Its handlers are not safe to run twice: with "middleware": false they get a plain transaction, and go wrong.

#include <unistd.h>

#include <iostream>
#include <thread>

#include <twolane/postgres.hpp>

#include "messages.hpp"

namespace subject {
namespace {

using namespace std::chrono_literals;

struct Trade {
  static constexpr std::string_view suffix = ".job";
  static constexpr std::string_view topic = scoped<Trade>(suffix);
  std::string id;
  int buyer = 0;
  int seller = 0;
  int quantity = 0;
  int price = 0;
  int ms = 0;
  /// Its first attempt fails, after its writes.
  bool flaky = false;
};
TWOLANE_JSON(Trade, id, buyer, seller, quantity, price, ms, flaky)

struct Note {
  static constexpr std::string_view suffix = ".out.note";
  static constexpr std::string_view topic = scoped<Note>(suffix);
  std::string id;
};
TWOLANE_JSON(Note, id)

using Connection = std::unique_ptr<PGconn, decltype(&PQfinish)>;

/// Returns how many rows it changed.
int execute(PGconn* database, const std::string& sql) {
  const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(database, sql.c_str()), PQclear);
  if (PQresultStatus(result.get()) != PGRES_COMMAND_OK) throw std::runtime_error(PQerrorMessage(database));
  const std::string count = PQcmdTuples(result.get());
  return count.empty() ? 0 : std::stoi(count);
}

/// Runs `work` in a transaction on this thread's own connection.
void in_transaction(const std::string& url, const std::function<void(PGconn*)>& work) {
  thread_local Connection connection(nullptr, PQfinish);
  if (PQstatus(connection.get()) != CONNECTION_OK) connection.reset(PQconnectdb(url.c_str()));
  try {
    execute(connection.get(), "BEGIN");
    work(connection.get());
    execute(connection.get(), "COMMIT");
  } catch (...) {
    PQclear(PQexec(connection.get(), "ROLLBACK"));
    throw;
  }
}

void change(PGconn* database, int trader, int stock, int money) {
  const std::string new_stock = "stock + " + std::to_string(stock);
  const std::string new_money = "money + " + std::to_string(money);
  if (execute(database, "UPDATE traders SET stock = " + new_stock + ", money = " + new_money + " WHERE id = " +
                            std::to_string(trader) + " AND " + new_stock + " >= 0 AND " + new_money + " >= 0") == 0) {
    throw twolane::DomainError("short", "Not enough stock or money");
  }
}

void trade(const Trade& command, twolane::Context& context) {
  // Two trades between the same traders can deadlock.
  change(context.get<PGconn*>(), command.buyer, command.quantity, -command.price);
  change(context.get<PGconn*>(), command.seller, -command.quantity, command.price);
  std::this_thread::sleep_for(std::chrono::milliseconds(command.ms));
  if (command.flaky && context.attempt() == 1) throw std::runtime_error("on purpose");
  context.publish(Done{command.id, {}});
}

void ship(const Done& event, twolane::Context& context) {
  execute(context.get<PGconn*>(), "INSERT INTO shipments VALUES ('" + event.id + "')");
}

/// Sends from outside any handler, until the file `quiet` exists. One transaction in five is rolled back.
void send_notes(const std::stop_token& stop, twolane::Bus& bus, const std::string& url, const std::string& quiet) {
  const std::string life = std::to_string(std::chrono::steady_clock::now().time_since_epoch().count());
  for (int number = 0; !stop.stop_requested() && access(quiet.c_str(), F_OK) != 0; ++number) {
    std::this_thread::sleep_for(100ms);
    try {
      in_transaction(url, [&](PGconn* database) {
        const Note note{life + '-' + std::to_string(number)};
        execute(database, "INSERT INTO notes VALUES ('" + note.id + "')");
        twolane::postgres::publish(bus, database, note);
        if (number % 5 == 4) throw std::runtime_error("on purpose");
      });
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the table of notes says which committed.
    }
  }
}

/// `quiet`: this process commits no more notes.
void journal_health(bool quiet) {
  const nlohmann::json entry{{"event", "health"}, {"pid", getpid()}, {"ready", true}, {"quiet", quiet}};
  std::cout << entry.dump() + '\n' << std::flush;
}

void serve(const nlohmann::json& settings) {
  set_scope<Trade, Done, Refused, Note>(settings.at("scope").get<std::string>());
  const std::string url = settings.at("database");
  const bool has_middleware = settings.at("middleware");
  const twolane::Retries soon{3, std::chrono::milliseconds(settings.at("retry_wait").get<int>())};
  auto policy = twolane::FailPolicy().transient_retries(soon).semi_transient_retries({3000, soon.wait});
  // With the middleware, only it says that a failure is an outage.
  if (has_middleware) policy.semi_transient<twolane::TransactionConflict>();
  if (!has_middleware) policy.semi_transient<std::runtime_error>();

  twolane::Bus bus({.url = settings.at("url"),
                    .service = settings.at("service"),
                    .concurrency = 4,
                    .fail_policy = policy,
                    .heartbeat = std::chrono::seconds(settings.at("heartbeat").get<int>()),
                    .connect_timeout = 10min,
                    .stop_timeout = 2s});
  if (has_middleware) bus.use(twolane::postgres::transactions(url));
  bus.use([&](twolane::Context& context, twolane::Next next) {
    const auto lend = [&](PGconn* database) {
      context.set(database);
      next();
    };
    if (has_middleware) return lend(context.get<twolane::postgres::Transaction>().connection());
    in_transaction(url, lend);
  });
  bus.subscribe_command<Trade>(trade, twolane::on_error([](const Trade& command, const twolane::DomainError& error) {
                                 return Refused{command.id, error.code(), error.reason()};
                               }));
  bus.subscribe_event<Done>(ship, twolane::never_rejects);

  const std::jthread notes([&](const std::stop_token& stop) {
    while (!bus.ready() && !stop.stop_requested()) {
      std::this_thread::sleep_for(10ms);
    }
    journal_health(false);
    if (has_middleware) send_notes(stop, bus, url, settings.at("quiet"));
    journal_health(true);
  });
  bus.run();
}

}  // namespace
}  // namespace subject

int main(int argc, char** argv) {
  try {
    subject::serve(nlohmann::json::parse(argc == 2 ? argv[1] : ""));
  } catch (const std::exception& error) {
    std::cerr << "fatal: " << error.what() << '\n';
    return 3;
  }
}
