#include "api/bus_core.hpp"

#include "api/check_options.hpp"
#include "api/stop_signals.hpp"
#include "policy/check_policy.hpp"

namespace twolane::detail {

BusCore::BusCore(BusOptions options, TransportFactory make_transport, Drive drive)
    : options_(checked(std::move(options))),
      make_transport_(std::move(make_transport)),
      drive_(drive),
      reporter_(options_.observer, options_.service, drive) {
  for (const std::string& sentence : unreachable_rules(options_.fail_policy.settings())) {
    reporter_.notice(Level::warning, "BusOptions::fail_policy: " + sentence);
  }
}

void BusCore::subscribe(Subscription subscription) {
  const std::string owner = describe(subscription);
  const std::lock_guard lock(mutex_);
  if (started_) throw ConfigurationError(owner + " comes too late: subscribe before the bus starts");
  const Subscriber& added = subscriptions_.add(std::move(subscription), options_);
  if (!added.subscription.policy) return;
  for (const std::string& sentence : unreachable_rules(added.policy.settings())) {
    reporter_.notice(Level::warning, std::string(owner).append(": ").append(sentence));
  }
}

void BusCore::use(Middleware middleware) {
  const std::lock_guard lock(mutex_);
  if (started_) throw ConfigurationError("the middleware comes too late: call use before the bus starts");
  subscriptions_.add(std::move(middleware));
}

void BusCore::start(const std::function<bool()>& cancelled) {
  if (OwnThread::of(&reporter_)) throw ConfigurationError("a bus cannot be started from its own handler or callback");
  const std::lock_guard lifecycle(lifecycle_mutex_);
  if (const auto current = current_session(); current && current->started()) {
    if (!current->pipeline()->stopping()) return;
    end_session();
  }
  stop_asked_.silence();
  {
    const std::lock_guard lock(mutex_);
    started_ = true;
  }
  try {
    session()->start([&] { return cancelled ? cancelled() : stops_waiting_ > 0; });
  } catch (...) {
    end_session();
    throw;
  }
}

void BusCore::stop() {
  if (OwnThread::of(&reporter_)) {
    if (const auto current = current_session()) current->begin_stop();
    stop_asked_.ring();
    return;
  }
  ++stops_waiting_;
  const std::lock_guard lifecycle(lifecycle_mutex_);
  stop_asked_.ring();
  --stops_waiting_;
  end_session();
}

void BusCore::run() {
  const StopSignals signals;
  bool cancelled = false;
  try {
    start([&] { return cancelled = signals.arrived() || stops_waiting_ > 0; });
  } catch (const ConnectionError&) {
    if (cancelled) return;
    throw;
  }
  signals.wait(stop_asked_);
  stop();
}

std::shared_ptr<Session> BusCore::session() {
  const std::lock_guard lock(mutex_);
  if (!session_) {
    // A callback that sends again at each failure would otherwise reconnect a bus that is stopped, or being destroyed.
    if (has_stopped_ && OwnThread::of(&reporter_)) throw ConnectionError("the bus has stopped");
    auto transport =
        make_transport_([this](Level level, std::string text) { reporter_.notice(level, std::move(text)); });
    session_ = std::make_shared<Session>(options_, subscriptions_, std::move(transport), reporter_, drive_);
  }
  return session_;
}

std::shared_ptr<Session> BusCore::current_session() const {
  const std::lock_guard lock(mutex_);
  return session_;
}

void BusCore::end_session() {
  // It stays the current session meanwhile, so that draining handlers send through it and a late callback that sends
  // is refused, and opens no new connection.
  if (const auto ending = current_session()) ending->close();
  reporter_.flush();
  const std::lock_guard lock(mutex_);
  session_.reset();
  has_stopped_ = true;
  started_ = false;
}

}  // namespace twolane::detail
