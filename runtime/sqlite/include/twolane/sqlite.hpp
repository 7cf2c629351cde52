#pragma once

// Effects exactly once, on SQLite. Link twolane::sqlite.

#include <sqlite3.h>

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include <twolane/transactions.hpp>

namespace twolane {
namespace detail {
class SqliteConnection;
std::string put_in_sqlite_outbox(Bus& bus, Payload payload, const SendOptions& options, sqlite3* connection);
}  // namespace detail

namespace sqlite {

struct Options {
  /// How long a message's outcome is kept. A repeat that comes later runs as a new message.
  std::chrono::milliseconds keep_for = default_keep_for;
  /// When false, the tables must have been made with `schema()`.
  bool create_tables = true;
  /// Called for each new connection, outside any transaction: the place for pragmas such as `foreign_keys`.
  std::function<void(sqlite3*)> on_connect = {};
  /// How long to wait for a writer on another connection. After that the database counts as unavailable.
  std::chrono::milliseconds busy_timeout = std::chrono::seconds(30);
};

/// The message's transaction, from `context.get<Transaction>()`. The middleware commits it or rolls it back.
class Transaction {
 public:
  /// Throws `InvariantError` once the transaction has ended.
  sqlite3* connection() const;

 private:
  friend class detail::SqliteConnection;
  explicit Transaction(sqlite3* connection) : connection_(connection) {}

  sqlite3* connection_;
};

/// The middleware, for `Bus::use`. It opens or creates the file now, and puts it in WAL mode. `path` may be a `file:`
/// URI, or `:memory:` for a database that lives as long as the middleware. Throws `ConfigurationError`, and
/// `DatabaseUnavailable` when the file cannot be opened.
Transactions transactions(const std::string& path, Options options = {});

/// The SQL that creates the tables.
std::string_view schema();

/// Sends the command if and only if the transaction that is open on `connection` commits. The bus must use
/// `transactions` on the same file. Returns the correlation id.
template <class Command>
std::string send(Bus& bus, sqlite3* connection, const Command& command, const SendOptions& options = {}) {
  return detail::put_in_sqlite_outbox(bus, detail::encode(command, detail::MessageKind::command), options, connection);
}

/// The same for an event.
template <class Event>
std::string publish(Bus& bus, sqlite3* connection, const Event& event, const SendOptions& options = {}) {
  return detail::put_in_sqlite_outbox(bus, detail::encode(event, detail::MessageKind::event), options, connection);
}

}  // namespace sqlite
}  // namespace twolane
