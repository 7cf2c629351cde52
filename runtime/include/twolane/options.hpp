#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <twolane/fail_policy.hpp>
#include <twolane/observer.hpp>
#include <twolane/tracer.hpp>

namespace twolane {

/// For `amqps://`. The peer and its host name are always verified, with TLS 1.2 at least. Files are PEM.
struct TlsOptions {
  /// Trusted instead of the system's certificate authorities.
  std::string ca_file = {};
  std::string certificate_file = {};
  /// `certificate_file` when empty.
  std::string key_file = {};
};

/// For `BusOptions::prefetch`: fit it to the size of the messages and to the speed of the handler.
inline constexpr int automatic_prefetch = -1;

struct Credentials {
  /// The URL's user when empty.
  std::string user = {};
  std::string password = {};
};

struct BusOptions {
  /// `amqp://user:password@host:port/vhost`, `amqps://...`, or `memory://name` for the in-process transport.
  std::string url = {};
  /// Names the queues. Instances that share it share the work.
  std::string service = {};
  /// Handlers that may run at once, over the whole bus.
  int concurrency = 1;
  /// Unacknowledged deliveries for each queue.
  int prefetch = automatic_prefetch;
  /// The policy of subscriptions that have none of their own.
  FailPolicy fail_policy = {};
  /// `log_to_stderr()` when null.
  std::shared_ptr<Observer> observer = {};
  std::shared_ptr<Tracer> tracer = {};

  /// Other nodes of the cluster, tried in turn when `url` does not answer.
  std::vector<std::string> fallback_urls = {};
  TlsOptions tls = {};
  /// A connection counts as lost after two of these intervals with no traffic.
  std::chrono::seconds heartbeat = std::chrono::seconds(10);
  /// How long the first connection waits for a broker that is not up yet. Reconnecting has no time limit.
  std::chrono::milliseconds connect_timeout = std::chrono::seconds(20);
  /// How long `Bus::send` and `Bus::publish` wait for the broker's confirm.
  std::chrono::milliseconds send_timeout = std::chrono::seconds(30);
  /// How long `Bus::stop` waits for the broker, once the running handlers have returned.
  std::chrono::milliseconds stop_timeout = std::chrono::seconds(10);
  /// Deliveries that wait longer for a worker are requeued. Keep this, plus the time of the slowest handler, under the
  /// broker's consumer timeout.
  std::chrono::milliseconds max_delivery_wait = std::chrono::minutes(5);
  /// How often bindings are declared again: the broker does not tell a consumer that its exchange was deleted.
  std::chrono::milliseconds topology_refresh = std::chrono::seconds(5);
  /// A handler that has run this long, or past its `Timeout`, is logged and shown in `Bus::health`.
  std::chrono::milliseconds slow_handler_after = std::chrono::seconds(30);
  /// Called for each new connection, one call at a time, for the login to use in place of the URL's. If it throws, that
  /// connection attempt fails, and the bus tries again.
  std::function<Credentials()> credentials = {};
  /// A `Faulted` event also carries the command's fields. Whoever may bind to the fault can then read them.
  bool command_in_faults = false;
};

}  // namespace twolane
