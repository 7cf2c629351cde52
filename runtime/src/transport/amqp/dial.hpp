#pragma once

#include <mutex>
#include <string_view>

#include "transport/amqp/rabbitmq.hpp"
#include "transport/amqp/settings.hpp"
#include "transport/descriptor.hpp"

namespace twolane::detail::amqp {

/// Lets another thread break a connection: rabbitmq-c's writes have no deadline.
class Interrupter {
 public:
  void watch(int socket);
  void forget();
  /// Breaks the socket that is watched, and any that is watched later.
  void interrupt();

 private:
  std::mutex mutex_;
  /// A duplicate, because rabbitmq-c may close its own descriptor at any time, and the number may then be reused.
  Descriptor socket_;
  bool interrupted_ = false;
};

/// With the login that `Settings::credentials` gives now. Throws `LinkError`.
Endpoint with_credentials(Endpoint endpoint, const Settings& settings);
/// Connects, with TLS if asked, and sends nothing. Throws `LinkError`.
State open_socket(const Endpoint& endpoint, Interrupter& interrupter);
/// What the broker's list of connections shows.
std::string connection_name(const Settings& settings, std::string_view role);

/// Connects and logs in. Throws `LinkError`.
State dial(const Endpoint& address, const Settings& settings, std::string_view role, Interrupter& interrupter);

}  // namespace twolane::detail::amqp
