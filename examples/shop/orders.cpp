#include "orders.hpp"

#include <chrono>

#include "messages.hpp"
#include "sql.hpp"

namespace shop {
namespace {

/// A real shop would allow a quarter of an hour.
constexpr std::chrono::seconds time_to_pay{1};

/// Moves the order from one state to the next. False when it was in another state.
bool advance(const twolane::Context& context, const std::string& order_id, const std::string& from,
             const std::string& to) {
  return run(database_of(context), "UPDATE orders SET state = ? WHERE id = ? AND state = ? RETURNING 1", to, order_id,
             from) == 1;
}

void on_placed(const PlaceOrder& command, twolane::Context& context) {
  const std::string state = command.pay_later ? "pay later" : "paid";
  run(database_of(context), "INSERT OR IGNORE INTO orders VALUES (?, ?)", command.order_id, state);
  context.send(ReserveProducts{command.order_id, command.cart});
}

void on_reserved(const ProductsReserved& event, twolane::Context& context) {
  context.publish(OrderApproved{event.order_id});
  if (advance(context, event.order_id, "pay later", "awaiting payment")) {
    context.send(PaymentOverdue{event.order_id}, {.delay = time_to_pay});
  }
}

void on_paid(const PaymentReceived& event, twolane::Context& context) {
  advance(context, event.order_id, "awaiting payment", "paid");
}

void on_overdue(const PaymentOverdue& command, twolane::Context& context) {
  // If the payment came in time, the order has moved on, and the timeout does nothing.
  if (advance(context, command.order_id, "awaiting payment", "canceled")) {
    context.send(ReleaseProducts{command.order_id});
  }
}

void on_released(const ProductsReleased& event, twolane::Context& context) {
  context.publish(OrderCanceled{event.order_id});
}

void create_tables(sqlite3* database) {
  run(database, "CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, state TEXT)");
}

}  // namespace

void subscribe_orders(twolane::Bus& bus, const std::string& database) {
  bus.use(twolane::sqlite::transactions(database, {.on_connect = create_tables}));
  bus.subscribe_command<PlaceOrder>(on_placed, twolane::never_rejects);
  bus.subscribe_event<ProductsReserved>(on_reserved, twolane::never_rejects);
  bus.subscribe_event<PaymentReceived>(on_paid, twolane::never_rejects);
  bus.subscribe_command<PaymentOverdue>(on_overdue, twolane::never_rejects);
  bus.subscribe_event<ProductsReleased>(on_released, twolane::never_rejects);
}

}  // namespace shop
