#include <twolane/postgres.hpp>

#include <mutex>

#include "connection.hpp"
#include "transactions/outbox.hpp"
#include "transactions/store.hpp"

namespace twolane {
namespace detail {
namespace {

class PostgresDatabase final : public Database {
 public:
  PostgresDatabase(std::string url, postgres::Options options) : url_(std::move(url)), options_(std::move(options)) {}

  std::unique_ptr<DatabaseConnection> connect() override {
    auto connection = std::make_unique<PostgresConnection>(url_, options_);
    const std::lock_guard lock(mutex_);
    schema_name_ = connection->schema_name();
    return connection;
  }

  bool answers() override { return pg::server_answers(url_); }
  bool announces_commits() const override { return true; }

  /// Plain SQL, which any driver can run.
  std::string insert_statement(const OutboxRow& row) {
    constexpr std::string_view digits = "0123456789abcdef";
    // The first connection creates the tables, or finds their schema.
    if (schema_name().empty()) connect();
    std::string sql = "INSERT INTO " + schema_name();
    sql += ".twolane_outbox (service, topic, message) VALUES ('" + row.service + "', '" + row.topic + "', decode('";
    sql.reserve(sql.size() + 2 * row.message.size() + 16);
    for (const char letter : row.message) {
      const auto byte = static_cast<unsigned char>(letter);
      sql += {digits[byte >> 4U], digits[byte & 0xfU]};
    }
    sql += "', 'hex'))";
    return sql;
  }

 private:
  std::string schema_name() {
    const std::lock_guard lock(mutex_);
    return schema_name_;
  }

  const std::string url_;
  const postgres::Options options_;
  std::mutex mutex_;
  std::string schema_name_;
};

}  // namespace

std::string put_in_postgres_outbox(Bus& bus, Payload payload, const SendOptions& options,
                                   const std::function<void(const std::string& sql)>& execute) {
  return put_in_outbox(bus, typeid(PostgresDatabase), std::move(payload), options,
                       [&](Database& database, const OutboxRow& row) {
                         execute(static_cast<PostgresDatabase&>(database).insert_statement(row));
                       });
}

std::string put_in_postgres_outbox(Bus& bus, Payload payload, const SendOptions& options, PGconn* connection) {
  if (connection == nullptr) throw ConfigurationError("the connection to send in is null");
  return put_in_postgres_outbox(bus, std::move(payload), options,
                                [connection](const std::string& sql) { pg::execute(connection, sql); });
}

}  // namespace detail

namespace postgres {

PGconn* Transaction::connection() const {
  if (connection_ == nullptr) throw InvariantError("the message's transaction has ended");
  return connection_;
}

detail::DriverObjects& Transaction::driver_objects() const {
  connection();
  return *objects_;
}

Transactions transactions(const std::string& url, Options options) {
  PQconninfoOption* const parsed = PQconninfoParse(url.c_str(), nullptr);
  PQconninfoFree(parsed);
  // libpq's own explanation quotes the URL, with its password.
  if (url.empty() || parsed == nullptr) {
    throw ConfigurationError("the database URL is neither postgresql://... nor a libpq connection string");
  }
  const auto keep_for = options.keep_for;
  return Transactions(
      std::make_shared<detail::Store>(std::make_unique<detail::PostgresDatabase>(url, std::move(options)), keep_for));
}

std::string_view schema() {
  return
#include "postgres.sql.inc"
      ;
}

}  // namespace postgres
}  // namespace twolane
