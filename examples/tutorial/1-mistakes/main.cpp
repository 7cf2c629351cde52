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

void reserve(const Reserve& command, twolane::Context& context) {
  if (command.quantity < 1) throw std::runtime_error("empty order");
  context.publish(Reserved{command.quantity});
}

int main(int argc, char** argv) {
  twolane::Bus bus({.url = argc > 1 ? argv[1] : "amqp://localhost", .service = "products"});
  bus.subscribe_command<Reserve>(reserve);
  bus.run();  // until SIGINT or SIGTERM
}
