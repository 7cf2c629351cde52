// The code of docs/runtime/subscribing.md, and of the short pages beside it.

#include <twolane/twolane.hpp>

namespace guide {

using namespace std::chrono_literals;

struct ReserveProducts {
  static constexpr std::string_view topic = "products.reserve_products";
  std::string order_id;
  int quantity;
  std::optional<std::string> coupon;
};
TWOLANE_JSON(ReserveProducts, order_id, quantity, coupon)

struct ProductsReserved {
  static constexpr std::string_view topic = "products.products_reserved";
  std::string order_id;
};
TWOLANE_JSON(ProductsReserved, order_id)

struct OrderCanceled {
  static constexpr std::string_view topic = "orders.order_canceled";
  std::string order_id;
};
TWOLANE_JSON(OrderCanceled, order_id)

struct InsufficientStock : twolane::DomainError {
  InsufficientStock() : DomainError("insufficient_stock", "Not enough in stock") {}
};

struct ReserveProductsRejected {
  static constexpr std::string_view topic = "products.reserve_products_rejected";
  std::string order_id;
  std::string code;
  std::string reason;
};
TWOLANE_JSON(ReserveProductsRejected, order_id, code, reason)

struct Stock {
  void reserve(int quantity);
};

void release_stock(const OrderCanceled& event);

void serve() {
  Stock stock;
  twolane::Bus bus({.url = "amqp://localhost", .service = "products"});

  bus.subscribe_command<ReserveProducts>(
      [&](const ReserveProducts& command, twolane::Context& context) {
        stock.reserve(command.quantity);  // may throw InsufficientStock
        context.publish(ProductsReserved{command.order_id});
      },
      twolane::on_error([](const ReserveProducts& command, const twolane::DomainError& error) {
        return ReserveProductsRejected{.order_id = command.order_id, .code = error.code(), .reason = error.reason()};
      }),
      twolane::FailPolicy::transient_by_default().transient_retries({5, 1s}));

  bus.subscribe_event<OrderCanceled>(release_stock, twolane::never_rejects);
  bus.run();
}

std::string order(twolane::Bus& bus) {
  std::string correlation_id = bus.send(ReserveProducts{"order-1", 3, {}}, {.headers = {{"tenant", "acme"}}});
  return correlation_id;
}

struct Tenant {
  std::string name;
};

void add_tenant(twolane::Bus& bus) {
  bus.use([](twolane::Context& context, twolane::Next next) {
    const auto name = twolane::header_text(context.headers(), "tenant");
    if (!name) throw twolane::DomainError("no_tenant", "The message names no tenant");
    context.set(Tenant{std::string(*name)});  // the handler reads context.get<Tenant>()
    context.outgoing_headers()["tenant"] = *name;
    next();  // runs the rest, and throws what the handler throws
  });
}

struct CustomerCreated {
  static constexpr std::string_view topic = "customers.created";
  int id;
};
TWOLANE_JSON(CustomerCreated, id)

struct CustomerUpdated {
  static constexpr std::string_view topic = "customers.updated";
  int id;
};
TWOLANE_JSON(CustomerUpdated, id)

void created(const CustomerCreated& event);
void updated(const CustomerUpdated& event);

void follow_customers(twolane::Bus& bus) {
  const twolane::Queue customers{.name = "billing/customers"};
  bus.subscribe_event<CustomerCreated>(created, twolane::never_rejects, customers,
                                       twolane::ordered_by(&CustomerCreated::id));
  bus.subscribe_event<CustomerUpdated>(updated, twolane::never_rejects, customers,
                                       twolane::ordered_by(&CustomerUpdated::id));
}

}  // namespace guide

/// Stands for a generated class.
class Invoice {
 public:
  std::string serialize() const;
  static Invoice parse(std::string_view bytes);
};

template <>
struct twolane::MessageTraits<Invoice> {
  static constexpr std::string_view topic = "billing.invoice_issued";
  static constexpr std::string_view content_type = "application/x-protobuf";
  static std::string encode(const Invoice& invoice) { return invoice.serialize(); }
  static Invoice decode(std::string_view body) { return Invoice::parse(body); }  // throws when the body is bad
};

void issue(twolane::Bus& bus, const Invoice& invoice) { bus.publish(invoice); }
