#include "api/session.hpp"

namespace twolane::detail {

Session::Session(const BusOptions& options, const Subscriptions& subscriptions, std::shared_ptr<Transport> transport,
                 Reporter& reporter, Drive drive)
    : transport_(std::move(transport)),
      companions_(drive),
      parts_{options, subscriptions, *transport_, reporter, companions_},
      drive_(drive) {}

void Session::start(const std::function<bool()>& cancelled) {
  {
    const std::lock_guard lock(mutex_);
    pipeline_ = std::make_unique<Pipeline>(parts_);
  }
  transport_->connect(cancelled);
  for (const Middleware& middleware : parts_.subscriptions.middleware()) {
    if (middleware.companion_source == nullptr) continue;
    middleware.companion_source->check(parts_);
    companions_.of(*middleware.companion_source, parts_);
  }
  if (!parts_.subscriptions.subscribers().empty()) relay_.start();
  pipeline_->start(drive_);
  consuming_ = true;
}

void Session::begin_stop() {
  if (Pipeline* running = pipeline()) running->begin_stop();
}

void Session::close() {
  std::call_once(closed_, [this] {
    begin_stop();
    relay_.stop();
    Pipeline* const running = pipeline();
    const auto deadline = running != nullptr ? running->drain() : Clock::now() + parts_.options.stop_timeout;
    companions_.stop(deadline);
    sender_.in_flight().wait_until_below(1, deadline);
    relay_.in_flight().wait_until_below(1, deadline);
    transport_->close(deadline);
    if (running != nullptr) running->join();
    requests_.close();
  });
}

Pipeline* Session::pipeline() const {
  const std::lock_guard lock(mutex_);
  return pipeline_.get();
}

Health Session::health() const {
  const LinkState link = transport_->state();
  Health health{.connected = link.connected, .blocked = link.blocked, .refusing = link.refusing};
  if (const Pipeline* running = pipeline()) {
    health.ready = consuming_ && !running->stopping() && link.ready();
    health.in_flight = running->in_flight();
    health.breakers = running->scheduler().breakers();
    health.slow_handlers = running->watchdog().slow_handlers(Clock::now());
  }
  return health;
}

}  // namespace twolane::detail
