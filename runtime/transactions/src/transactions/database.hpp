#pragma once

// What the inbox and the outbox need of a database. It is implemented for PostgreSQL and for SQLite.

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twolane/transactions.hpp>

#include "transactions/stored_format.hpp"

namespace twolane::detail {

/// The version of the tables that this library creates and uses.
inline constexpr int tables_version = 1;

/// A new row of the inbox. The texts are `printable`.
struct Claim {
  Digest id;
  Digest body_digest;
  std::string service;
  std::string topic;
  std::string key;
};

/// The row of a message that has been here before.
struct InboxRow {
  std::string body_digest;
  /// Empty when a handler committed the transaction itself.
  std::string outcome;
  /// By the database's clock, rounded down.
  std::chrono::milliseconds age;
};

/// The texts are `printable`. The database sets `id` and `age`.
struct OutboxRow {
  std::int64_t id = 0;
  std::string service = {};
  std::string topic = {};
  std::string message = {};
  std::chrono::milliseconds age = {};
};

/// Which of a service's outbox rows to read: the oldest, up to both limits, and at least one.
struct OutboxQuery {
  const std::string& service;
  /// Topics to pass over, each with a space before and after it.
  std::string held_topics;
  int most_rows;
  int most_bytes;
};

/// Work that one instance of a service does at a time.
enum class Duty { relay, clean_up };

/// One thread uses it at a time. Members throw `DatabaseUnavailable`, `TransactionConflict` or `DatabaseError`.
/// Destroying it rolls back, and gives up its duties.
class DatabaseConnection {
 public:
  virtual ~DatabaseConnection() = default;

  /// Waits for any transaction that holds the row. Gives nothing when the row is new, and the transaction is then open.
  /// Otherwise gives the row, once that is as durable as a commit makes it, and no transaction is open.
  virtual std::optional<InboxRow> claim(const Claim& claim) = 0;
  /// Puts the open transaction in the context.
  virtual void lend(Context& context) = 0;
  /// Takes the transaction back. Throws when the database explains a failure better than the handler does, and an
  /// `InvariantError` when the handler has ended the transaction.
  virtual void take_back(bool handler_threw) = 0;
  /// Stores the outcome in the claimed row, and commits. Without `keep_work` it first undoes what the handler did.
  virtual void commit(std::string_view outcome, bool keep_work) = 0;
  /// Does nothing when no transaction is open.
  virtual void roll_back() = 0;

  /// Makes it a connection for duties. It is lent to no handler afterwards.
  virtual void prepare_for_duties() = 0;
  /// False when another instance has it.
  virtual bool take_duty(Duty duty, const std::string& service) = 0;
  virtual void leave_duty(Duty duty, const std::string& service) = 0;
  virtual std::vector<OutboxRow> read_outbox(const OutboxQuery& query) = 0;
  virtual void delete_from_outbox(const std::string& service, const std::vector<std::int64_t>& ids) = 0;
  /// Deletes the oldest rows that are past the age, and waits for no handler's row. Returns how many.
  virtual int delete_from_inbox(const std::string& service, std::chrono::milliseconds age, int most_rows) = 0;

  /// Readable when the database notifies of a commit to the outbox; -1 when it has no notifications.
  virtual int news_descriptor() const = 0;
  /// True when there was such a notification since the last call. It does not wait.
  virtual bool take_news() = 0;
  /// Without notifications: waits a moment for the transactions that are writing now. True when they have ended.
  virtual bool await_writers() = 0;
};

/// Every member is thread-safe.
class Database {
 public:
  virtual ~Database() = default;

  /// Creates the tables if need be. Throws `ConfigurationError` when they are missing or of another version.
  virtual std::unique_ptr<DatabaseConnection> connect() = 0;
  /// True when the server is up, whether or not it would let us in.
  virtual bool answers() = 0;
  /// True when its connections are notified of commits.
  virtual bool announces_commits() const = 0;
};

/// Throws `ConfigurationError` unless the database has this library's tables. `found` is empty when it has none.
void check_tables_version(std::optional<std::int64_t> found);

/// The error for a handler that ran `COMMIT`, `ROLLBACK` or the like.
InvariantError transaction_ended_by_handler();

}  // namespace twolane::detail
