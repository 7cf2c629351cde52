// The code of docs/operations/connections.md and docs/runtime/existing-queues.md.

#include <twolane/twolane.hpp>

namespace connections {

void cluster() {
  twolane::Bus bus({.url = "amqp://products:secret@rabbit-1/shop",
                    .service = "products",
                    .fallback_urls = {"amqp://products:secret@rabbit-2/shop", "amqp://products:secret@rabbit-3/shop"}});
}

void encrypted() {
  twolane::Bus bus({.url = "amqps://products:secret@rabbit.example/shop",
                    .service = "products",
                    .tls = {.ca_file = "ca.pem", .certificate_file = "products.pem", .key_file = "products.key"}});
}

std::string read_secret(const std::string& name);

void rotated() {
  twolane::Bus bus({.url = "amqp://rabbit.example/shop", .service = "products", .credentials = [] {
                      return twolane::Credentials{.user = "products", .password = read_secret("rabbitmq")};
                    }});
}

struct ReserveProducts {
  static constexpr std::string_view topic = "products.reserve_products";
  std::string order_id;
  int quantity;
};
TWOLANE_DSHOP_JSON(ReserveProducts, order_id, quantity)

void reserve(const ReserveProducts& command);

void take_over(twolane::Bus& bus) {
  bus.subscribe_command<ReserveProducts>(
      reserve, twolane::on_error(twolane::generic_rejection),
      twolane::Queue{.name = "dshop.services.products/products.reserve_products", .type = twolane::QueueType::classic});
}

}  // namespace connections
