#pragma once

#include <memory>
#include <string>

#include <twolane/sqlite.hpp>

#include "messages.hpp"

namespace shop {

struct InsufficientStock : twolane::DomainError {
  InsufficientStock(const Item& item, sqlite3_int64 available)
      : DomainError("insufficient_stock", "only " + std::to_string(available) + " " + item.product + " in stock") {}
};

/// The products service's tables, with the troubles that the demo needs. Each call works in its message's transaction.
/// It is all in this header so that clang-tidy, which reads one file at a time, sees its throws with no index.
class Warehouse {
 public:
  static void create_tables(sqlite3* database);
  void reserve(const twolane::Context& context, const std::string& order_id, const Cart& cart);
  static void release(const twolane::Context& context, const std::string& order_id);

 private:
  /// Runs a statement, and gives the first number that it returns, or 0.
  template <class... Texts>
  static sqlite3_int64 run(sqlite3* database, const char* sql, const Texts&... parameters);

  /// How many more orders for cables meet a timeout.
  int timeouts_ = 2;
};

template <class... Texts>
sqlite3_int64 Warehouse::run(sqlite3* database, const char* sql, const Texts&... parameters) {
  sqlite3_stmt* prepared = nullptr;
  sqlite3_prepare_v2(database, sql, -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);
  [[maybe_unused]] int place = 0;
  (sqlite3_bind_text(prepared, ++place, parameters.c_str(), -1, SQLITE_STATIC), ...);
  const int status = sqlite3_step(prepared);
  if (status != SQLITE_ROW && status != SQLITE_DONE) throw twolane::InfrastructureError(sqlite3_errmsg(database));
  return status == SQLITE_ROW ? sqlite3_column_int64(prepared, 0) : 0;
}

inline void Warehouse::create_tables(sqlite3* database) {
  run(database, "CREATE TABLE IF NOT EXISTS reservations (order_id TEXT, product TEXT, quantity INTEGER)");
  run(database, R"(CREATE TABLE IF NOT EXISTS stock AS SELECT column1 AS product, column2 AS quantity
                   FROM (VALUES ('keyboard', 10), ('monitor', 1), ('cable', 50), ('lamp', -3)))");
}

inline void Warehouse::reserve(const twolane::Context& context, const std::string& order_id, const Cart& cart) {
  sqlite3* const database = context.get<twolane::sqlite::Transaction>().connection();
  for (const Item& item : cart) {
    if (item.product == "cable" && timeouts_ > 0) {
      --timeouts_;
      throw twolane::InfrastructureError("the warehouse database timed out");
    }
    const sqlite3_int64 available = run(database, "SELECT quantity FROM stock WHERE product = ?", item.product);
    if (available < 0) throw twolane::InvariantError("the stock of " + item.product + " is negative");
    // The rejection rolls back what the cart's earlier items took.
    if (item.quantity > available) throw InsufficientStock(item, available);
    const std::string quantity = std::to_string(item.quantity);
    run(database, "UPDATE stock SET quantity = quantity - ? WHERE product = ?", quantity, item.product);
    run(database, "INSERT INTO reservations VALUES (?, ?, ?)", order_id, item.product, quantity);
  }
}

inline void Warehouse::release(const twolane::Context& context, const std::string& order_id) {
  sqlite3* const database = context.get<twolane::sqlite::Transaction>().connection();
  run(database, R"(UPDATE stock SET quantity = quantity + (SELECT coalesce(sum(quantity), 0) FROM reservations
                                                           WHERE order_id = ? AND product = stock.product))",
      order_id);
  run(database, "DELETE FROM reservations WHERE order_id = ?", order_id);
}

}  // namespace shop
