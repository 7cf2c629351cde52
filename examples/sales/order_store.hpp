#pragma once

// Orders and stock, in PostgreSQL. libpqxx's exceptions pass through, for the fail policy to judge.

#include <string>

#include <pqxx/pqxx>

#include "messages.hpp"

namespace sales {

/// No refusal that a customer should see: whoever sent the command had an order id that never existed.
struct OrderNotFound : twolane::InfrastructureError {
  explicit OrderNotFound(const std::string& order_id) : InfrastructureError("there is no order " + order_id) {}
};

/// Takes a libpq connection string.
void create_tables(const std::string& database);
/// Takes the order's lines from the stock. Throws a `DomainError` when one is short.
void place_order(pqxx::transaction_base& work, const PlaceOrder& order);
/// Puts them back, unless the order is canceled already. Throws `OrderNotFound`.
void cancel_order(pqxx::transaction_base& work, const std::string& order_id);

}  // namespace sales
