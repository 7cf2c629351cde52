#pragma once

#include <string>

#include "messages.hpp"
#include "sql.hpp"

namespace shop {

struct InsufficientStock : twolane::DomainError {
  InsufficientStock(const Item& item, sqlite3_int64 available)
      : DomainError("insufficient_stock", "only " + std::to_string(available) + " " + item.product + " in stock") {}
};

/// The products service's tables, with the troubles that the demo needs. Each call works in its message's transaction.
class Warehouse {
 public:
  static void create_tables(sqlite3* database);
  void reserve(const twolane::Context& context, const std::string& order_id, const Cart& cart);
  static void release(const twolane::Context& context, const std::string& order_id);

 private:
  /// How many more orders for cables meet a timeout.
  int timeouts_ = 2;
};

inline void Warehouse::create_tables(sqlite3* database) {
  run(database, "CREATE TABLE IF NOT EXISTS reservations (order_id TEXT, product TEXT, quantity INTEGER)");
  run(database, R"(CREATE TABLE IF NOT EXISTS stock AS SELECT column1 AS product, column2 AS quantity
                   FROM (VALUES ('keyboard', 10), ('monitor', 1), ('cable', 50), ('lamp', -3)))");
}

inline void Warehouse::reserve(const twolane::Context& context, const std::string& order_id, const Cart& cart) {
  sqlite3* const database = database_of(context);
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
  sqlite3* const database = database_of(context);
  run(database, R"(UPDATE stock SET quantity = quantity + (SELECT coalesce(sum(quantity), 0) FROM reservations
                                                           WHERE order_id = ? AND product = stock.product))",
      order_id);
  run(database, "DELETE FROM reservations WHERE order_id = ?", order_id);
}

}  // namespace shop
