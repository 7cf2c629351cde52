// The service that the tool's tests and docs/operations/parked-messages.md work on. It prices orders from a file that
// it reads anew for each one, so that a missing price can be mended while it runs.

#include <fstream>
#include <iostream>

#include <twolane/twolane.hpp>

struct PriceOrder {
  static constexpr std::string_view topic = "billing.price_order";
  std::string product;
  int quantity = 0;
};
TWOLANE_JSON(PriceOrder, product, quantity)

struct OrderPriced {
  static constexpr std::string_view topic = "billing.order_priced";
  int cents = 0;
  int attempt = 0;
  bool maybe_duplicate = false;
};
TWOLANE_JSON(OrderPriced, cents, attempt, maybe_duplicate)

/// No service takes it.
struct AskForQuote {
  static constexpr std::string_view topic = "billing.ask_for_quote";
  int quantity = 0;
};
TWOLANE_JSON(AskForQuote, quantity)

namespace {

int price_of(const std::string& product, const char* price_list) {
  std::ifstream file(price_list);
  std::string name;
  for (int cents = 0; file >> name >> cents;) {
    if (name == product) return cents;
  }
  throw std::out_of_range("no price for " + product);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: billing URL SERVICE PRICE_LIST\n";
    return 2;
  }
  twolane::Bus bus({.url = argv[1], .service = argv[2]});
  bus.subscribe_command<PriceOrder>(
      [&](const PriceOrder& order, twolane::Context& context) {
        if (order.quantity < 1) throw twolane::DomainError("empty_order", "Order at least one");
        if (order.quantity > 1000) return context.send(AskForQuote{order.quantity});
        context.publish(OrderPriced{price_of(order.product, argv[3]) * order.quantity, context.attempt(),
                                    context.maybe_duplicate()});
      },
      twolane::on_error(twolane::generic_rejection),
      twolane::FailPolicy().transient_retries({2, std::chrono::seconds(0)}));
  bus.start();
  std::cout << "ready" << std::endl;  // NOLINT(performance-avoid-endl): the test waits for it.
  bus.run();
}
