#include "statement.hpp"

#include <chrono>

#include <twolane/transactions.hpp>

namespace twolane::detail::lite {
namespace {

int bind(sqlite3_stmt* statement, int place, const Value& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return sqlite3_bind_int64(statement, place, *number);
  if (const auto* blob = std::get_if<Blob>(&value)) {
    return sqlite3_bind_blob64(statement, place, blob->bytes.data(), blob->bytes.size(), SQLITE_STATIC);
  }
  const auto text = std::get<std::string_view>(value);
  return sqlite3_bind_text64(statement, place, text.data(), text.size(), SQLITE_STATIC, SQLITE_UTF8);
}

}  // namespace

bool is_outage(int code) {
  // An extended code has its primary code in the low byte.
  switch (code % 256) {
    case SQLITE_BUSY:
    case SQLITE_CANTOPEN:
    case SQLITE_FULL:
    case SQLITE_IOERR:
    case SQLITE_NOMEM:
    case SQLITE_PROTOCOL:
    case SQLITE_READONLY:
      return true;
    default:
      return false;
  }
}

void raise(sqlite3* connection) {
  const int code = sqlite3_extended_errcode(connection);
  const std::string what = std::string("SQLite: ") + sqlite3_errmsg(connection) + " (" + std::to_string(code) + ")";
  if (is_outage(code)) throw DatabaseUnavailable(what);
  throw DatabaseError(std::to_string(code), what);
}

void execute(sqlite3* connection, const char* sql) {
  if (sqlite3_exec(connection, sql, nullptr, nullptr, nullptr) != SQLITE_OK) raise(connection);
}

Statement::Statement(sqlite3* connection, const char* sql) {
  sqlite3_stmt* prepared = nullptr;
  if (sqlite3_prepare_v2(connection, sql, -1, &prepared, nullptr) != SQLITE_OK) raise(connection);
  statement_.reset(prepared);
}

void Statement::run(std::initializer_list<Value> values, const std::function<bool(const Statement&)>& on_row) {
  // A statement that is not reset keeps its transaction open.
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> running(statement_.get(), sqlite3_reset);
  sqlite3* const connection = sqlite3_db_handle(running.get());
  int place = 0;
  for (const Value& value : values) {
    if (bind(running.get(), ++place, value) != SQLITE_OK) raise(connection);
  }
  for (int code = sqlite3_step(running.get()); code != SQLITE_DONE; code = sqlite3_step(running.get())) {
    if (code != SQLITE_ROW) raise(connection);
    if (on_row && !on_row(*this)) return;
  }
}

std::string Statement::bytes(int column) const {
  const auto* const start = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return start != nullptr ? std::string(start, sqlite3_column_bytes(statement_.get(), column)) : std::string();
}

std::int64_t now_rounded_down() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::int64_t now_rounded_up() { return now_rounded_down() + 1; }

}  // namespace twolane::detail::lite
