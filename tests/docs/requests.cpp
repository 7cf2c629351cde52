// The code of docs/runtime/requests.md.

#include <twolane/twolane.hpp>

namespace requests {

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

struct OutOfStock {
  static constexpr std::string_view topic = "products.out_of_stock";
  std::string code;
  std::string reason;
};
TWOLANE_JSON(OutOfStock, code, reason)

void respond(int status, const std::string& text);

void by_future(twolane::Bus& bus) {
  const auto answer = bus.request<ProductsReserved>(ReserveProducts{"order-7", 2}, {.timeout = 10s}).get();

  if (const auto* reserved = std::get_if<ProductsReserved>(&answer)) {
    respond(200, reserved->order_id);
  } else if (const auto* rejected = std::get_if<twolane::Rejected<ReserveProducts>>(&answer)) {
    respond(409, rejected->reason);
  } else if (std::holds_alternative<twolane::TimedOut>(answer)) {
    respond(504, "not known yet");
  } else {
    respond(500, "failed");
  }
}

void by_callback(twolane::Bus& bus) {
  bus.request<ProductsReserved, OutOfStock>(ReserveProducts{"order-7", 2}, [](const auto& answer) {
    if (const auto* refusal = std::get_if<OutOfStock>(&answer)) respond(409, refusal->reason);
  });
}

}  // namespace requests
