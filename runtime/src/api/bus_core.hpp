#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "api/session.hpp"
#include "transport/descriptor.hpp"
#include "transport/factory.hpp"

namespace twolane::detail {

/// What a bus keeps from one session to the next, and the order of its starts and stops.
class BusCore {
 public:
  BusCore(BusOptions options, TransportFactory make_transport, Drive drive);
  ~BusCore() { stop(); }

  void subscribe(Subscription subscription);
  void use(Middleware middleware);
  void start(const std::function<bool()>& cancelled = {});
  void stop();
  void run();

  /// Returns the session, and creates it if there is none.
  std::shared_ptr<Session> session();
  /// Null when there is none.
  std::shared_ptr<Session> current_session() const;
  Reporter& reporter() { return reporter_; }
  const BusOptions& options() const { return options_; }
  /// Must not be called while another thread subscribes.
  const Subscriptions& subscriptions() const { return subscriptions_; }

 private:
  void end_session();

  const BusOptions options_;
  const TransportFactory make_transport_;
  const Drive drive_;
  Subscriptions subscriptions_;

  /// Held for the whole of a start or a stop, and taken before `mutex_`.
  std::mutex lifecycle_mutex_;
  mutable std::mutex mutex_;
  std::shared_ptr<Session> session_;
  bool started_ = false;
  bool has_stopped_ = false;
  std::atomic<int> stops_waiting_ = 0;
  Bell stop_asked_;
  /// Declared last, so that the other members are still alive while it runs its last callbacks.
  Reporter reporter_;
};

}  // namespace twolane::detail
