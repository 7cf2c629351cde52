#include <twolane/sqlite.hpp>

#include "connection.hpp"
#include "transactions/outbox.hpp"
#include "transactions/store.hpp"
#include "wire/ids.hpp"

namespace twolane {
namespace detail {
namespace {

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(const std::string& path, sqlite::Options options)
      // Each connection to plain `:memory:` would have a database of its own.
      : path_(path == ":memory:" ? "file:/" + random_id() + "?vfs=memdb" : path),
        options_(std::move(options)),
        first_(path_, options_, turns_) {}

  std::unique_ptr<DatabaseConnection> connect() override {
    return std::make_unique<SqliteConnection>(path_, options_, turns_);
  }

  bool answers() override { return true; }
  bool announces_commits() const override { return false; }

 private:
  const std::string path_;
  const sqlite::Options options_;
  WriteTurns turns_;
  /// It makes the tables before a sender's transaction can be in the way, and keeps a database in memory alive.
  SqliteConnection first_;
};

}  // namespace

std::string put_in_sqlite_outbox(Bus& bus, Payload payload, const SendOptions& options, sqlite3* connection) {
  if (connection == nullptr) throw ConfigurationError("the connection to send in is null");
  return put_in_outbox(
      bus, typeid(SqliteDatabase), std::move(payload), options, [connection](Database&, const OutboxRow& row) {
        // The caller may be about to read the id of a row of its own.
        const sqlite3_int64 callers_row = sqlite3_last_insert_rowid(connection);
        lite::Statement(connection,
                        "INSERT INTO twolane_outbox (stored_at, service, topic, message) VALUES (?, ?, ?, ?)")
            .run({lite::now_rounded_up(), row.service, row.topic, lite::Blob{row.message}});
        sqlite3_set_last_insert_rowid(connection, callers_row);
      });
}

}  // namespace detail

namespace sqlite {

sqlite3* Transaction::connection() const {
  if (connection_ == nullptr) throw InvariantError("the message's transaction has ended");
  return connection_;
}

Transactions transactions(const std::string& path, Options options) {
  if (path.empty()) throw ConfigurationError("the path of the SQLite database is empty");
  if (options.busy_timeout.count() < 0) throw ConfigurationError("busy_timeout is negative");
  const auto keep_for = options.keep_for;
  return Transactions(
      std::make_shared<detail::Store>(std::make_unique<detail::SqliteDatabase>(path, std::move(options)), keep_for));
}

std::string_view schema() {
  return
#include "sqlite.sql.inc"
      ;
}

}  // namespace sqlite
}  // namespace twolane
