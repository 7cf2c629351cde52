#include "transactions/database.hpp"

namespace twolane::detail {

void check_tables_version(std::optional<std::int64_t> found) {
  if (!found) {
    throw ConfigurationError("the database has no twolane tables: run the SQL of schema(), or set create_tables");
  }
  if (*found != tables_version) {
    throw ConfigurationError("the database's twolane tables have version " + std::to_string(*found) +
                             ", and this library uses version " + std::to_string(tables_version));
  }
}

InvariantError transaction_ended_by_handler() {
  return InvariantError(
      "the handler began or ended a transaction on the message's connection, or left a statement unfinished; "
      "the middleware commits, and a handler may use savepoints");
}

}  // namespace twolane::detail
