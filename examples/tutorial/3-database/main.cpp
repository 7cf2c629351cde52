#include <twolane/sqlite.hpp>
#include <twolane/twolane.hpp>

struct Reserve {
  static constexpr std::string_view topic = "products.reserve";
  int quantity;
};
TWOLANE_JSON(Reserve, quantity)

struct Reserved {
  static constexpr std::string_view topic = "products.reserved";
  int quantity;
};
TWOLANE_JSON(Reserved, quantity)

bool take_stock(sqlite3* db, int quantity) {
  sqlite3_stmt* update = nullptr;
  sqlite3_prepare_v2(db, "UPDATE stock SET units = units - ?1 WHERE units >= ?1", -1, &update, nullptr);
  sqlite3_bind_int(update, 1, quantity);
  const int status = sqlite3_step(update);
  sqlite3_finalize(update);
  if (status != SQLITE_DONE) throw std::runtime_error(sqlite3_errmsg(db));
  return sqlite3_changes(db) > 0;
}

void reserve(const Reserve& command, twolane::Context& context) {
  if (command.quantity < 1) throw twolane::DomainError("empty_order", "empty order");
  sqlite3* db = context.get<twolane::sqlite::Transaction>().connection();
  if (!take_stock(db, command.quantity)) throw twolane::DomainError("sold_out", "too few in stock");
  context.publish(Reserved{command.quantity});
}

int main(int argc, char** argv) {
  twolane::Bus bus({.url = argc > 1 ? argv[1] : "amqp://localhost", .service = "products"});
  bus.use(twolane::sqlite::transactions("products.db"));
  bus.subscribe_command<Reserve>(reserve, twolane::on_error(twolane::generic_rejection));
  bus.run();  // until SIGINT or SIGTERM
}
