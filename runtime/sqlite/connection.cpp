#include "connection.hpp"

#include <fcntl.h>

#include <cstring>
#include <thread>

namespace twolane::detail {

using lite::Blob;
using lite::Statement;

namespace {

void end_loan(sqlite3* connection) {
  // A statement that the handler left part-way would keep the commit from happening, or an old snapshot open.
  for (sqlite3_stmt* each = sqlite3_next_stmt(connection, nullptr); each != nullptr;
       each = sqlite3_next_stmt(connection, each)) {
    if (sqlite3_stmt_busy(each) != 0) sqlite3_reset(each);
  }
  sqlite3_commit_hook(connection, nullptr, nullptr);
  sqlite3_rollback_hook(connection, nullptr, nullptr);
}

}  // namespace

void SqliteConnection::Close::operator()(sqlite3* connection) const {
  // While a user keeps one of its statements, closing leaves the connection as it is, with its locks.
  end_loan(connection);
  sqlite3_busy_handler(connection, nullptr, nullptr);
  if (sqlite3_get_autocommit(connection) == 0) sqlite3_exec(connection, "ROLLBACK", nullptr, nullptr, nullptr);
  sqlite3_close_v2(connection);
}

SqliteConnection::SqliteConnection(const std::string& path, const sqlite::Options& options, WriteTurns& turns)
    : turn_(turns, std::defer_lock), busy_timeout_(options.busy_timeout) {
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2(path.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI, nullptr);
  if (code != SQLITE_OK) {
    sqlite3_close(opened);
    throw DatabaseUnavailable("SQLite cannot open " + path + ": " + sqlite3_errstr(code));
  }
  connection_.reset(opened);
  sqlite3_busy_handler(opened, on_busy, this);
  enter_wal_mode();
  // With less, a power cut can take back a commit whose answer has gone out.
  lite::execute(opened, "PRAGMA synchronous = FULL");
  if (options.on_connect) options.on_connect(opened);

  std::optional<std::int64_t> version = find_tables();
  if (!version && options.create_tables) {
    begin();
    if (!find_tables()) lite::execute(opened, std::string(sqlite::schema()).c_str());
    end();
    version = find_tables();
  }
  check_tables_version(version);
}

void SqliteConnection::enter_wal_mode() {
  // When two connections change the mode at once, SQLite fails one of them without calling its busy handler.
  for (int tries = 0;; ++tries) {
    try {
      return statement("PRAGMA journal_mode = WAL").run({}, [this](const Statement& row) {
        is_on_disk_ = row.bytes(0) != "memory";
        return true;
      });
    } catch (const DatabaseUnavailable&) {
      if (sqlite3_errcode(connection_.get()) != SQLITE_BUSY || on_busy(this, tries) == 0) throw;
    }
  }
}

std::optional<std::int64_t> SqliteConnection::find_tables() {
  std::optional<std::int64_t> found;
  const auto keep = [&](const Statement& row) {
    found = row.number(0);
    return true;
  };
  statement("SELECT 1 FROM sqlite_master WHERE name = 'twolane_version'").run({}, keep);
  if (found) statement("SELECT max(version) FROM twolane_version").run({}, keep);
  return found;
}

Statement& SqliteConnection::statement(const char* sql) {
  return statements_.try_emplace(sql, connection_.get(), sql).first->second;
}

int SqliteConnection::on_busy(void* self, int earlier_calls) {
  auto& connection = *static_cast<SqliteConnection*>(self);
  if (earlier_calls == 0) connection.busy_since_ = Clock::now();
  if (Clock::now() - connection.busy_since_ >= connection.busy_timeout_) return 0;
  // SQLite's own handler waits up to 100 ms between tries, and so misses the gaps between another process's writes.
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return 1;
}

void SqliteConnection::begin() {
  turn_.lock();
  statement("BEGIN IMMEDIATE").run();
}

void SqliteConnection::end() {
  statement("COMMIT").run();
  turn_.unlock();
}

std::optional<InboxRow> SqliteConnection::claim(const Claim& claim) {
  begin();
  std::optional<InboxRow> earlier;
  statement(R"(
    INSERT INTO twolane_inbox (id, body_digest, stored_at, service, topic, message_key) VALUES (?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET repeats = repeats + 1 RETURNING rowid, repeats, body_digest, outcome, stored_at)")
      .run({Blob{claim.id.view()}, Blob{claim.body_digest.view()}, lite::now_rounded_up(), claim.service, claim.topic,
            claim.key},
           [&](const Statement& row) {
             claimed_ = row.number(0);
             const std::chrono::milliseconds age(lite::now_rounded_down() - row.number(4));
             if (row.number(1) > 0) earlier = {row.bytes(2), row.bytes(3), age};
             return true;
           });
  if (earlier) {
    end();
  } else {
    statement("SAVEPOINT twolane_handler").run();
  }
  return earlier;
}

void SqliteConnection::lend(Context& context) {
  lent_ = &context.set(sqlite::Transaction(connection_.get()));
  rolled_back_ = false;
  // A full disk can roll the transaction back, and each later statement of the handler's would then commit by itself.
  sqlite3_commit_hook(connection_.get(), [](void*) { return 1; }, nullptr);
  sqlite3_rollback_hook(connection_.get(), [](void* flag) { *static_cast<bool*>(flag) = true; }, &rolled_back_);
}

void SqliteConnection::take_back(bool handler_threw) {
  sqlite3* const connection = connection_.get();
  *lent_ = sqlite::Transaction(nullptr);
  // SQLite keeps only the last error, and a later statement that succeeds clears it.
  if ((handler_threw || rolled_back_) && lite::is_outage(sqlite3_errcode(connection))) lite::raise(connection);
  end_loan(connection);
  if (rolled_back_) throw transaction_ended_by_handler();
}

void SqliteConnection::commit(std::string_view outcome, bool keep_work) {
  if (!keep_work) statement("ROLLBACK TO twolane_handler").run();
  statement("UPDATE twolane_inbox SET outcome = ? WHERE rowid = ?").run({Blob{outcome}, claimed_});
  end();
}

void SqliteConnection::roll_back() {
  if (sqlite3_get_autocommit(connection_.get()) == 0) statement("ROLLBACK").run();
  if (turn_) turn_.unlock();
}

bool SqliteConnection::take_duty(Duty duty, const std::string& service) { return set_lock(duty, service, F_WRLCK); }

void SqliteConnection::leave_duty(Duty duty, const std::string& service) { set_lock(duty, service, F_UNLCK); }

bool SqliteConnection::set_lock(Duty duty, const std::string& service, short type) {
  if (!is_on_disk_) return true;
  // Not the database's own file: closing a second descriptor of that would drop SQLite's locks.
  const std::string path = std::string(sqlite3_db_filename(connection_.get(), "main")) + "-twolane";
  if (lock_file_.get() < 0) lock_file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  std::uint32_t place = 0;
  std::memcpy(&place, digest_of(service).bytes.data(), sizeof place);
  flock range{};
  range.l_type = type;
  range.l_start = (place >> 2U) * 2 + (duty == Duty::relay ? 0 : 1);
  range.l_len = 1;
  if (lock_file_.get() >= 0 && fcntl(lock_file_.get(), F_OFD_SETLK, &range) == 0) return true;
  if (lock_file_.get() >= 0 && errno == EAGAIN) return false;
  throw DatabaseUnavailable("cannot lock " + path + ": " + std::generic_category().message(errno));
}

std::vector<OutboxRow> SqliteConnection::read_outbox(const OutboxQuery& query) {
  std::vector<OutboxRow> rows;
  std::int64_t bytes = 0;
  statement(R"(
    SELECT id, topic, message, stored_at FROM twolane_outbox
    WHERE service = ? AND instr(?, ' ' || topic || ' ') = 0 ORDER BY id LIMIT ?)")
      .run({query.service, query.held_topics, std::int64_t{query.most_rows}}, [&](const Statement& row) {
        rows.push_back({.id = row.number(0),
                        .topic = row.bytes(1),
                        .message = row.bytes(2),
                        .age = std::chrono::milliseconds(lite::now_rounded_down() - row.number(3))});
        return (bytes += std::ssize(rows.back().message)) < query.most_bytes;
      });
  return rows;
}

void SqliteConnection::delete_from_outbox(const std::string& /*service*/, const std::vector<std::int64_t>& ids) {
  begin();
  for (const std::int64_t id : ids) {
    statement("DELETE FROM twolane_outbox WHERE id = ?").run({id});
  }
  end();
}

int SqliteConnection::delete_from_inbox(const std::string& service, std::chrono::milliseconds age, int most_rows) {
  // Finding the rows needs no turn, so handlers wait only for their deletion.
  std::vector<std::int64_t> ids;
  const std::int64_t limit = lite::now_rounded_down() - age.count();
  statement("SELECT rowid FROM twolane_inbox WHERE service = ? AND stored_at < ? ORDER BY stored_at LIMIT ?")
      .run({service, limit, std::int64_t{most_rows}}, [&](const Statement& row) {
        ids.push_back(row.number(0));
        return true;
      });
  if (ids.empty()) return 0;
  begin();
  for (const std::int64_t id : ids) {
    statement("DELETE FROM twolane_inbox WHERE rowid = ? AND stored_at < ?").run({id, limit});
  }
  end();
  return static_cast<int>(ids.size());
}

bool SqliteConnection::await_writers() {
  const auto usual_timeout = std::exchange(busy_timeout_, std::chrono::milliseconds(20));
  const int code = sqlite3_exec(connection_.get(), "BEGIN IMMEDIATE; ROLLBACK", nullptr, nullptr, nullptr);
  busy_timeout_ = usual_timeout;
  if (code != SQLITE_OK && code != SQLITE_BUSY) lite::raise(connection_.get());
  return code == SQLITE_OK;
}

}  // namespace twolane::detail
