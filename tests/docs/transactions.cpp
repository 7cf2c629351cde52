// The code of docs/runtime/transactions.md.

#include <twolane/postgres.hpp>

namespace transactions {

struct ReserveProducts {
  static constexpr std::string_view topic = "products.reserve_products";
  std::string order_id;
  int quantity;
};
TWOLANE_JSON(ReserveProducts, order_id, quantity)

struct ProductsReserved {
  static constexpr std::string_view topic = "products.products_reserved";
  std::string order_id;
};
TWOLANE_JSON(ProductsReserved, order_id)

void execute(PGconn* db, const char* sql);
void reserve(PGconn* db, const ReserveProducts& command);

void subscribe(twolane::Bus& bus) {
  bus.use(twolane::postgres::transactions("postgresql://products@db/shop"));

  bus.subscribe_command<ReserveProducts>(
      [](const ReserveProducts& command, twolane::Context& context) {
        PGconn* db = context.get<twolane::postgres::Transaction>().connection();  // in this message's transaction
        reserve(db, command);                                                     // may throw a DomainError
        context.publish(ProductsReserved{command.order_id});
      },
      twolane::on_error(twolane::generic_rejection));
}

void place_order(twolane::Bus& bus, PGconn* db) {
  execute(db, "BEGIN");
  execute(db, "INSERT INTO orders VALUES ('order-1')");
  twolane::postgres::send(bus, db, ReserveProducts{"order-1", 3});  // db is your own connection
  execute(db, "COMMIT");
}

}  // namespace transactions
