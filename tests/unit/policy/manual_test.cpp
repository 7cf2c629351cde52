// The examples of docs/runtime/testing.md.

#include <gtest/gtest.h>

#include <set>

#include <twolane/testing.hpp>

namespace manual {
namespace {

using namespace std::chrono_literals;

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

struct WarehouseClosed : twolane::InfrastructureError {
  WarehouseClosed() : InfrastructureError("the warehouse is closed") {}
};

struct Warehouse {
  int stock = 10;
  bool closed = false;
  std::set<std::string> orders = {};

  void reserve(const ReserveProducts& command) {
    if (closed) throw WarehouseClosed();
    if (orders.contains(command.order_id)) return;
    if (command.quantity > stock) throw twolane::DomainError("insufficient_stock", "Not enough in stock");
    stock -= command.quantity;
    orders.insert(command.order_id);
  }
};

void subscribe(twolane::Bus& bus, Warehouse& warehouse) {
  bus.subscribe_command<ReserveProducts>(
      [&](const ReserveProducts& command, twolane::Context& context) {
        warehouse.reserve(command);
        context.publish(ProductsReserved{command.order_id});
      },
      twolane::on_error(twolane::generic_rejection), twolane::FailPolicy().semi_transient<WarehouseClosed>());
}

struct Products : testing::Test {
  Products() { subscribe(bus, warehouse); }

  Warehouse warehouse{.stock = 10};
  twolane::testing::TestBus bus;
};

TEST_F(Products, ADuplicateReservesNothingMore) {
  const auto result = bus.deliver(ReserveProducts{"o1", 3});
  EXPECT_EQ(result.published<ProductsReserved>().at(0).order_id, "o1");
  bus.deliver_again();
  EXPECT_EQ(warehouse.stock, 7);
}

TEST_F(Products, TooLargeAnOrderIsRejected) {
  const auto result = bus.deliver(ReserveProducts{"o1", 11});
  EXPECT_EQ(result.lane, twolane::Lane::domain);
  EXPECT_EQ(result.rejection<twolane::Rejected<ReserveProducts>>().code, "insufficient_stock");
}

TEST_F(Products, AClosedWarehouseIsTriedAgainInAMinute) {
  warehouse.closed = true;
  EXPECT_EQ(bus.deliver(ReserveProducts{"o1", 3}).category, twolane::Category::semi_transient);
  warehouse.closed = false;
  EXPECT_EQ(bus.advance(60s).at(0).outcome, twolane::Outcome::handled);
}

TEST_F(Products, AWarehouseThatStaysClosedParksTheCommand) {
  warehouse.closed = true;
  bus.deliver(ReserveProducts{"o1", 3});
  bus.run_retries();
  EXPECT_EQ(bus.elapsed(), 10min);
  EXPECT_EQ(bus.parked<ReserveProducts>().size(), 1);
  EXPECT_EQ(bus.published<twolane::Faulted<ReserveProducts>>().size(), 1);
}

}  // namespace
}  // namespace manual
