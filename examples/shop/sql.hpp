#pragma once

#include <memory>

#include <twolane/sqlite.hpp>

namespace shop {

/// The connection on which the message's transaction is open.
inline sqlite3* database_of(const twolane::Context& context) {
  return context.get<twolane::sqlite::Transaction>().connection();
}

/// Runs a statement, and gives the first number that it returns, or 0.
template <class... Texts>
sqlite3_int64 run(sqlite3* database, const char* sql, const Texts&... parameters) {
  sqlite3_stmt* prepared = nullptr;
  sqlite3_prepare_v2(database, sql, -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);
  [[maybe_unused]] int place = 0;
  (sqlite3_bind_text(prepared, ++place, parameters.c_str(), -1, SQLITE_STATIC), ...);
  const int status = sqlite3_step(prepared);
  if (status != SQLITE_ROW && status != SQLITE_DONE) throw twolane::InfrastructureError(sqlite3_errmsg(database));
  return status == SQLITE_ROW ? sqlite3_column_int64(prepared, 0) : 0;
}

}  // namespace shop
