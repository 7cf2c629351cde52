#pragma once

// All that the shop's services know of each other.

#include <string>
#include <string_view>
#include <vector>

#include <twolane/json.hpp>

namespace shop {

struct Item {
  std::string product;
  unsigned quantity = 0;
};
TWOLANE_JSON(Item, product, quantity)

using Cart = std::vector<Item>;

struct PlaceOrder {
  static constexpr std::string_view topic = "orders.place_order";
  std::string order_id;
  Cart cart;
  /// The customer pays after the approval, and not with the order.
  bool pay_later = false;
};
TWOLANE_JSON(PlaceOrder, order_id, cart, pay_later)

struct OrderApproved {
  static constexpr std::string_view topic = "orders.order_approved";
  std::string order_id;
};
TWOLANE_JSON(OrderApproved, order_id)

struct PaymentReceived {
  static constexpr std::string_view topic = "payments.payment_received";
  std::string order_id;
};
TWOLANE_JSON(PaymentReceived, order_id)

/// The orders service sends this to itself, with a delay.
struct PaymentOverdue {
  static constexpr std::string_view topic = "orders.payment_overdue";
  std::string order_id;
};
TWOLANE_JSON(PaymentOverdue, order_id)

struct OrderCanceled {
  static constexpr std::string_view topic = "orders.order_canceled";
  std::string order_id;
};
TWOLANE_JSON(OrderCanceled, order_id)

struct ReserveProducts {
  static constexpr std::string_view topic = "products.reserve_products";
  std::string order_id;
  Cart cart;
};
TWOLANE_JSON(ReserveProducts, order_id, cart)

struct ProductsReserved {
  static constexpr std::string_view topic = "products.products_reserved";
  std::string order_id;
};
TWOLANE_JSON(ProductsReserved, order_id)

struct ReserveProductsRejected {
  static constexpr std::string_view topic = "products.reserve_products_rejected";
  std::string order_id;
  std::string code;
  std::string reason;
};
TWOLANE_JSON(ReserveProductsRejected, order_id, code, reason)

struct ReleaseProducts {
  static constexpr std::string_view topic = "products.release_products";
  std::string order_id;
};
TWOLANE_JSON(ReleaseProducts, order_id)

struct ProductsReleased {
  static constexpr std::string_view topic = "products.products_released";
  std::string order_id;
};
TWOLANE_JSON(ProductsReleased, order_id)

}  // namespace shop
