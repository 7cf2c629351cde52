#include "products.hpp"

#include <chrono>

namespace shop {

using namespace std::chrono_literals;

void subscribe_products(twolane::Bus& bus, Warehouse& warehouse, const std::string& database) {
  // Each message is one transaction, and a repeat gets the first answer without running its handler.
  bus.use(twolane::sqlite::transactions(database, {.on_connect = Warehouse::create_tables}));

  bus.subscribe_command<ReserveProducts>(
      [&warehouse](const ReserveProducts& command, twolane::Context& context) {
        if (command.cart.empty()) throw twolane::DomainError("empty_cart", "cart is empty");
        warehouse.reserve(context, command.order_id, command.cart);
        context.publish(ProductsReserved{command.order_id});
      },
      twolane::on_error([](const ReserveProducts& command, const twolane::DomainError& error) {
        return ReserveProductsRejected{.order_id = command.order_id, .code = error.code(), .reason = error.reason()};
      }),
      twolane::FailPolicy().transient_retries({3, 500ms}));

  bus.subscribe_command<ReleaseProducts>(
      [](const ReleaseProducts& command, twolane::Context& context) {
        Warehouse::release(context, command.order_id);
        context.publish(ProductsReleased{command.order_id});
      },
      twolane::on_error(twolane::generic_rejection));
}

}  // namespace shop
