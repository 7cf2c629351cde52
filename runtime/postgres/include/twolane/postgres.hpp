#pragma once

// Effects exactly once, on PostgreSQL. Link twolane::postgres.

#include <libpq-fe.h>

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include <twolane/transactions.hpp>

namespace twolane {
namespace detail {

class PostgresConnection;

/// Where a driver's wrapper keeps its objects. They are destroyed before what they are named for ends.
struct DriverObjects {
  Erased of_connection;
  Erased of_transaction;
};

/// Has `execute` run the statement that puts the message in the outbox.
std::string put_in_postgres_outbox(Bus& bus, Payload payload, const SendOptions& options,
                                   const std::function<void(const std::string& sql)>& execute);
std::string put_in_postgres_outbox(Bus& bus, Payload payload, const SendOptions& options, PGconn* connection);

}  // namespace detail

namespace postgres {

enum class Isolation { server_default, read_committed, repeatable_read, serializable };

struct Options {
  Isolation isolation = Isolation::server_default;
  /// How long a message's outcome is kept. A repeat that comes later runs as a new message.
  std::chrono::milliseconds keep_for = default_keep_for;
  /// When false, the tables must have been made with `schema()`.
  bool create_tables = true;
  /// Called for each new connection, outside any transaction: the place to prepare statements.
  std::function<void(PGconn*)> on_connect = {};
};

/// The message's transaction, from `context.get<Transaction>()`. The middleware commits it or rolls it back.
class Transaction {
 public:
  /// Both throw `InvariantError` once the transaction has ended.
  PGconn* connection() const;
  detail::DriverObjects& driver_objects() const;

 private:
  friend class detail::PostgresConnection;
  Transaction(PGconn* connection, detail::DriverObjects* objects) : connection_(connection), objects_(objects) {}

  PGconn* connection_;
  detail::DriverObjects* objects_;
};

/// The middleware, for `Bus::use`. `url` is a libpq URL or connection string. It does not connect yet.
/// Throws `ConfigurationError`.
Transactions transactions(const std::string& url, Options options = {});

/// The SQL that creates the tables.
std::string_view schema();

/// Sends the command if and only if the transaction that is open on `connection` commits. The bus must use
/// `transactions` on the same database. Returns the correlation id.
template <class Command>
std::string send(Bus& bus, PGconn* connection, const Command& command, const SendOptions& options = {}) {
  return detail::put_in_postgres_outbox(bus, detail::encode(command, detail::MessageKind::command), options,
                                        connection);
}

/// The same for an event.
template <class Event>
std::string publish(Bus& bus, PGconn* connection, const Event& event, const SendOptions& options = {}) {
  return detail::put_in_postgres_outbox(bus, detail::encode(event, detail::MessageKind::event), options, connection);
}

}  // namespace postgres
}  // namespace twolane
