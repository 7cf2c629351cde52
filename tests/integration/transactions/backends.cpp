#include "integration/transactions/backends.hpp"

namespace twolane::test {
namespace {

class PostgresClient final : public Client {
 public:
  PostgresClient(PGconn* connection, void (*close)(PGconn*)) : connection_(connection, close) {}

  std::string run(const std::string& sql) override {
    const std::unique_ptr<PGresult, decltype(&PQclear)> result(PQexec(connection_.get(), sql.c_str()), PQclear);
    const ExecStatusType status = PQresultStatus(result.get());
    if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK) {
      throw std::runtime_error(PQerrorMessage(connection_.get()));
    }
    const int rows = PQntuples(result.get());
    return rows > 0 ? PQgetvalue(result.get(), rows - 1, 0) : "";
  }
  void send(Bus& bus, const Deliver& command, const SendOptions& options) override {
    postgres::send(bus, connection_.get(), command, options);
  }
  void publish(Bus& bus, const Taken& event, const SendOptions& options) override {
    postgres::publish(bus, connection_.get(), event, options);
  }

 private:
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
};

class PostgresBackend final : public Backend {
 public:
  PostgresBackend() {
    connect()->run("SET client_min_messages = warning; DROP SCHEMA public CASCADE; CREATE SCHEMA public");
  }

  Transactions transactions(const Settings& settings) override {
    return postgres::transactions(url_, {.keep_for = settings.keep_for, .create_tables = settings.create_tables});
  }
  std::unique_ptr<Client> connect() override { return connect_to_postgres(url_); }
  std::unique_ptr<Client> join(const Context& context) override {
    return std::make_unique<PostgresClient>(context.get<postgres::Transaction>().connection(), [](PGconn*) {});
  }
  std::string_view schema() const override { return postgres::schema(); }
  std::string ago(std::chrono::minutes age) const override {
    return "now() - interval '" + std::to_string(age.count()) + " minutes'";
  }
  std::string bytes(const std::string& hex) const override { return "decode('" + hex + "', 'hex')"; }

 private:
  const std::string url_ = shared_postgres().connection_string();
};

class SqliteClient final : public Client {
 public:
  SqliteClient(sqlite3* connection, int (*close)(sqlite3*)) : connection_(connection, close) {}

  std::string run(const std::string& sql) override {
    std::string value;
    const auto keep = [](void* kept, int, char** row, char**) {
      *static_cast<std::string*>(kept) = row[0] != nullptr ? row[0] : "";
      return 0;
    };
    if (sqlite3_exec(connection_.get(), sql.c_str(), keep, &value, nullptr) != SQLITE_OK) {
      throw std::runtime_error(sqlite3_errmsg(connection_.get()));
    }
    return value;
  }
  void send(Bus& bus, const Deliver& command, const SendOptions& options) override {
    sqlite::send(bus, connection_.get(), command, options);
  }
  void publish(Bus& bus, const Taken& event, const SendOptions& options) override {
    sqlite::publish(bus, connection_.get(), event, options);
  }

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

class SqliteBackend final : public Backend {
 public:
  Transactions transactions(const Settings& settings) override {
    return sqlite::transactions(
        path_, {.keep_for = settings.keep_for, .create_tables = settings.create_tables, .on_connect = [](sqlite3* db) {
                  sqlite3_exec(db, "PRAGMA foreign_keys = ON", nullptr, nullptr, nullptr);
                }});
  }
  std::unique_ptr<Client> connect() override {
    sqlite3* connection = nullptr;
    sqlite3_open(path_.c_str(), &connection);
    sqlite3_busy_timeout(connection, 60'000);
    return std::make_unique<SqliteClient>(connection, sqlite3_close);
  }
  std::unique_ptr<Client> join(const Context& context) override {
    return std::make_unique<SqliteClient>(context.get<sqlite::Transaction>().connection(), [](sqlite3*) { return 0; });
  }
  std::string_view schema() const override { return sqlite::schema(); }
  std::string ago(std::chrono::minutes age) const override {
    return "1000 * strftime('%s', 'now', '-" + std::to_string(age.count()) + " minutes')";
  }
  std::string bytes(const std::string& hex) const override { return "x'" + hex + "'"; }

 private:
  ScratchFolder folder_;
  const std::string path_ = folder_.path("stock.db");
};

}  // namespace

Postgres& shared_postgres() {
  static Postgres server;
  server.start();
  return server;
}

std::unique_ptr<Client> connect_to_postgres(const std::string& url) {
  return std::make_unique<PostgresClient>(PQconnectdb(url.c_str()), PQfinish);
}

std::unique_ptr<Backend> make_backend(std::string_view name) {
  if (name == "postgres") return std::make_unique<PostgresBackend>();
  return std::make_unique<SqliteBackend>();
}

Stock::Stock(std::string_view backend_name) : backend(make_backend(backend_name)) {
  client->run("CREATE TABLE stock (quantity integer); INSERT INTO stock VALUES (10)");
}

void Stock::take(const Take& command, Context& context) {
  ++runs;
  const std::unique_ptr<Client> database = backend->join(context);
  const int remaining = database->number("UPDATE stock SET quantity = quantity - " + std::to_string(command.quantity) +
                                         " RETURNING quantity");
  context.publish(Taken{command.order_id, remaining});
  if (meanwhile) meanwhile(*database, context);
  if (remaining < 0) throw DomainError("out_of_stock", std::to_string(-remaining) + " short");
}

void Stock::serve(Bus& bus, const Settings& settings) {
  bus.use(transactions(settings));
  bus.subscribe_command<Take>(handler(), on_error(generic_rejection));
}

INSTANTIATE_TEST_SUITE_P(On, EachDatabase, ::testing::Values("postgres", "sqlite"),
                         [](const auto& info) { return info.param; });

}  // namespace twolane::test
