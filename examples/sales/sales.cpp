#include "sales.hpp"

#include <twolane/classifiers/libpqxx.hpp>
#include <twolane/postgres/libpqxx.hpp>

namespace sales {

void subscribe(twolane::Bus& bus, const std::string& database, FraudCheck is_fraud, const Timing& timing) {
  bus.use(twolane::postgres::transactions(database));

  // Placing an order is retried only for causes that are known to pass.
  const auto place_policy = twolane::FailPolicy::persistent_by_default()
                                .semi_transient<FraudDetectionUnavailable>()
                                .classifier(twolane::classifiers::libpqxx())
                                .transient_retries(timing.soon)
                                .semi_transient_retries(timing.much_later)
                                .circuit_breaker(timing.breaker);
  bus.subscribe_command<PlaceOrder>(
      [is_fraud = std::move(is_fraud)](const PlaceOrder& command, twolane::Context& context) {
        for (const OrderLine& line : command.lines) {
          if (line.quantity < 1) throw twolane::DomainError("invalid_quantity", "A quantity must be 1 or more");
        }
        if (is_fraud(command.customer)) throw twolane::DomainError("order_declined", "The order was declined");
        place_order(twolane::postgres::work(context), command);
        context.publish(OrderPlaced{command.order_id});
      },
      twolane::on_error(twolane::generic_rejection), twolane::identified_by(&PlaceOrder::order_id), place_policy);

  // Canceling is retried for any cause but those that are known to stay.
  const auto cancel_policy = twolane::FailPolicy::transient_by_default()
                                 .persistent<OrderNotFound>()
                                 .classifier(twolane::classifiers::libpqxx())
                                 .transient_retries(timing.soon)
                                 .semi_transient_retries(timing.much_later)
                                 .circuit_breaker(timing.breaker);
  bus.subscribe_command<CancelOrder>(
      [](const CancelOrder& command, twolane::Context& context) {
        cancel_order(twolane::postgres::work(context), command.order_id);
        context.publish(OrderCanceled{command.order_id});
      },
      twolane::never_rejects, cancel_policy);
}

}  // namespace sales
