#include "order_store.hpp"

namespace sales {

void create_tables(const std::string& database) {
  pqxx::connection connection(database);
  pqxx::work work(connection);
  work.exec(R"(
    SET LOCAL client_min_messages = warning;
    CREATE TABLE IF NOT EXISTS stock (product text PRIMARY KEY, quantity int NOT NULL);
    CREATE TABLE IF NOT EXISTS orders (
      id text PRIMARY KEY, customer text NOT NULL, canceled bool NOT NULL DEFAULT false);
    CREATE TABLE IF NOT EXISTS order_lines (
      order_id text NOT NULL REFERENCES orders, product text NOT NULL, quantity int NOT NULL))");
  work.commit();
}

void place_order(pqxx::transaction_base& work, const PlaceOrder& order) {
  work.exec_params("INSERT INTO orders (id, customer) VALUES ($1, $2)", order.order_id, order.customer);
  // Two orders that list the same products in opposite order can deadlock here. The loser is retried.
  for (const OrderLine& line : order.lines) {
    const pqxx::result taken = work.exec_params(
        "UPDATE stock SET quantity = quantity - $2 WHERE product = $1 AND quantity >= $2", line.product, line.quantity);
    if (taken.affected_rows() == 0) throw twolane::DomainError("insufficient_stock", "Not enough of " + line.product);
    work.exec_params("INSERT INTO order_lines VALUES ($1, $2, $3)", order.order_id, line.product, line.quantity);
  }
}

void cancel_order(pqxx::transaction_base& work, const std::string& order_id) {
  const pqxx::result order = work.exec_params("SELECT canceled FROM orders WHERE id = $1 FOR UPDATE", order_id);
  if (order.empty()) throw OrderNotFound(order_id);
  if (order[0][0].as<bool>()) return;

  work.exec_params("UPDATE orders SET canceled = true WHERE id = $1", order_id);
  work.exec_params(R"(
    UPDATE stock SET quantity = stock.quantity + returned.quantity
    FROM (SELECT product, sum(quantity) AS quantity FROM order_lines WHERE order_id = $1 GROUP BY product) AS returned
    WHERE stock.product = returned.product)",
                   order_id);
}

}  // namespace sales
