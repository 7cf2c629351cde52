// The code of the pages in docs/analyzer. Its mistakes are the ones that those pages are about.

#include <iostream>
#include <stdexcept>

#include <twolane/twolane.hpp>

namespace checks {

struct PlaceOrder {
  std::vector<std::string> items;
};

struct ReserveProducts {
  static constexpr std::string_view topic = "products.reserve_products";
};
TWOLANE_JSON(ReserveProducts)

struct OrderCanceled {
  static constexpr std::string_view topic = "orders.order_canceled";
};
TWOLANE_JSON(OrderCanceled)

struct Order;
struct Stock {
  void reserve(int quantity);
};
struct Repository {
  void save(const Order& order);
};

void reserve(const ReserveProducts& command);
void release_stock(const OrderCanceled& event);

void place(const PlaceOrder& order) {
  if (order.items.empty()) throw std::runtime_error("cart is empty");  // warning
}

void subscribe(twolane::Bus& bus) {
  bus.subscribe_command<ReserveProducts>(reserve);  // warning

  bus.subscribe_command<ReserveProducts>(reserve, twolane::on_error(twolane::generic_rejection));
  bus.subscribe_event<OrderCanceled>(release_stock, twolane::never_rejects);
}

void switch_lanes(Stock& stock, int quantity, Repository& repository, const Order& order) {
  try {
    stock.reserve(quantity);  // throws InsufficientStock
  } catch (const std::exception& error) {
    throw twolane::InfrastructureError(error.what());  // warning
  }

  try {
    repository.save(order);
  } catch (...) {
    throw twolane::DomainError("save_failed", "Could not place the order");  // warning
  }
}

void swallow(Stock& stock, int quantity) {
  try {
    stock.reserve(quantity);
  } catch (const std::exception& error) {  // warning
    std::cerr << error.what() << '\n';
  }
}

void send(twolane::Bus& bus) {
  bus.subscribe_event<OrderCanceled>([&bus](const OrderCanceled&) {
    bus.send(ReserveProducts{});  // warning
  });

  bus.subscribe_event<OrderCanceled>(
      [](const OrderCanceled&, twolane::Context& context) { context.send(ReserveProducts{}); });
}

#ifdef __clang__
#define HANDLER [[clang::annotate("twolane::handler")]]
#else
#define HANDLER
#endif

HANDLER void on_order(const Order& order);

}  // namespace checks
