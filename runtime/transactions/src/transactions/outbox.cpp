#include "transactions/outbox.hpp"

#include "api/bus_core.hpp"
#include "codec/text.hpp"
#include "transactions/duties.hpp"
#include "wire/frame_size.hpp"
#include "wire/outgoing.hpp"

namespace twolane::detail {
namespace {

Store& store_of(const BusCore& core, const std::type_info& database_type) {
  for (const Middleware& middleware : core.subscriptions().middleware()) {
    auto* const store = dynamic_cast<Store*>(middleware.companion_source);
    if (store == nullptr) continue;
    if (const Database& database = store->database(); typeid(database) == database_type) return *store;
  }
  throw ConfigurationError("to send in a transaction, first give that database's transactions(...) to Bus::use");
}

}  // namespace

std::string put_in_outbox(Bus& bus, const std::type_info& database_type, Payload payload, const SendOptions& options,
                          const std::function<void(Database&, const OutboxRow&)>& insert) {
  BusCore& core = core_of(bus);
  Store& store = store_of(core, database_type);
  const MessageKind kind = payload.kind;
  Outgoing outgoing{kind, first_message(std::move(payload), options)};
  Envelope& message = outgoing.message;
  if (core.options().tracer) core.options().tracer->inject(message.headers);
  if (const auto fault = limit_fault(message, header_room(default_frame_size))) {
    throw PublishError(PublishError::Cause::refused, "cannot store " + quote(message.routing_key) + ": " + *fault);
  }

  const std::shared_ptr<Session> session = core.session();
  // Null while the bus stops. The row then waits for the next start, or for another instance.
  auto* const duties = static_cast<Duties*>(session->parts().companions.of(store, session->parts()));
  insert(store.database(), {.service = printable(core.options().service),
                            .topic = printable(message.routing_key),
                            .message = write_outbox_message(outgoing)});
  if (duties != nullptr) duties->expect_commit();
  return message.properties.correlation_id;
}

}  // namespace twolane::detail
