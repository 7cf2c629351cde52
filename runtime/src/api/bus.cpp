#include <twolane/bus.hpp>

#include "api/bus_core.hpp"

namespace twolane {
namespace {

std::unique_ptr<detail::BusCore> make_core(BusOptions options) {
  detail::TransportFactory factory = detail::transport_factory(options);
  return std::make_unique<detail::BusCore>(std::move(options), std::move(factory), detail::Drive::threads);
}

}  // namespace

detail::BusCore& detail::core_of(Bus& bus) noexcept { return *bus.core_; }

Bus::Bus(BusOptions options) : core_(make_core(std::move(options))) {}

Bus::Bus(std::unique_ptr<detail::BusCore> core) : core_(std::move(core)) {}

// Stopped here, while handlers that still run can reach the bus through it.
Bus::~Bus() { core_->stop(); }

void Bus::add_middleware(detail::Middleware middleware) { core_->use(std::move(middleware)); }
void Bus::subscribe(detail::Subscription subscription) { core_->subscribe(std::move(subscription)); }
void Bus::start() { core_->start(); }
void Bus::stop() { core_->stop(); }
void Bus::run() { core_->run(); }

const std::string& Bus::service() const noexcept { return core_->options().service; }

Health Bus::health() const {
  const auto session = core_->current_session();
  return session ? session->health() : Health{};
}

std::string Bus::transmit(detail::Payload payload, const SendOptions& options) {
  const auto session = core_->session();
  const detail::MessageKind kind = payload.kind;
  detail::Envelope message = session->sender().prepare(std::move(payload), options);
  std::string correlation_id = message.properties.correlation_id;
  session->sender().send(std::move(message), kind);
  return correlation_id;
}

std::string Bus::transmit(detail::Payload payload, const SendOptions& options, SendCallback done) {
  if (!done) throw ConfigurationError("an asynchronous send needs a callback, or its failure would be silent");
  const auto session = core_->session();
  const detail::MessageKind kind = payload.kind;
  detail::Envelope message = session->sender().prepare(std::move(payload), options);
  std::string correlation_id = message.properties.correlation_id;
  session->sender().send_async(
      std::move(message), kind,
      [&reporter = core_->reporter(), done = std::move(done)](std::exception_ptr error) mutable {
        reporter.call([done = std::move(done), error = std::move(error)] { done(error); });
      });
  return correlation_id;
}

std::string Bus::ask(detail::Payload command, const RequestOptions& options, detail::Awaited awaited) {
  return core_->session()->requests().ask(std::move(command), options, std::move(awaited));
}

}  // namespace twolane
