#include "gateway.hpp"

#include <chrono>
#include <variant>

#include "narrator.hpp"

namespace shop {

void place_order(twolane::Bus& bus, const PlaceOrder& order, const std::string& correlation_id) {
  using ReserveFaulted = twolane::Faulted<ReserveProducts>;
  const auto tell = [&](std::string_view topic, const std::string& text) {
    narrate(correlation_id, "gateway", topic, "matched by correlation id: " + text);
  };

  narrate(correlation_id, "gateway", PlaceOrder::topic, "sent");
  // The same order always has the same message id, so sending it again is safe.
  auto pending = bus.request<OrderApproved, ReserveProductsRejected, ReserveFaulted>(
      order, {.timeout = std::chrono::minutes(2), .correlation_id = correlation_id, .message_id = order.order_id});
  const auto answer = pending.get();

  if (const auto* approved = std::get_if<OrderApproved>(&answer)) {
    tell(OrderApproved::topic, approved->order_id + " APPROVED");
  } else if (const auto* rejected = std::get_if<ReserveProductsRejected>(&answer)) {
    tell(ReserveProductsRejected::topic, rejected->order_id + " REJECTED: " + rejected->reason);
  } else if (const auto* fault = std::get_if<ReserveFaulted>(&answer)) {
    tell(ReserveFaulted::topic, "FAILED: " + fault->code);
  } else if (const auto* own_fault = std::get_if<twolane::Faulted<PlaceOrder>>(&answer)) {
    tell(twolane::Faulted<PlaceOrder>::topic, "FAILED: " + own_fault->code);
  } else if (const auto* failure = std::get_if<twolane::RequestFailed>(&answer)) {
    std::rethrow_exception(failure->error);
  } else {
    throw twolane::InfrastructureError("nothing answered " + correlation_id);
  }
}

void place_unpaid_order(twolane::Bus& bus, const PlaceOrder& order, const std::string& correlation_id) {
  narrate(correlation_id, "gateway", PlaceOrder::topic, "sent");
  auto pending =
      bus.request<OrderCanceled>(order, {.timeout = std::chrono::minutes(2), .correlation_id = correlation_id});
  narrate(correlation_id, "gateway", OrderCanceled::topic,
          "matched by correlation id: " + std::get<OrderCanceled>(pending.get()).order_id + " CANCELED");
}

}  // namespace shop
