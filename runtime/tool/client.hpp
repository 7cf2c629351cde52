#pragma once

#include <memory>
#include <string>

#include "invocation.hpp"
#include "transport/amqp/dial.hpp"
#include "transport/amqp/topology.hpp"

namespace twolane::tool {

namespace amqp = detail::amqp;

/// Throws `ConfigurationError`.
amqp::Settings settings_for(const Invocation& invocation);

/// The tool's connection. It never reconnects, because the broker requeues all that a lost connection held.
class Client {
 public:
  /// Throws `Failure`.
  explicit Client(const Invocation& invocation, std::string_view role = "reader");
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  amqp::Connection& connection() { return connection_; }
  amqp::Topology& topology() { return topology_; }
  /// The broker and the vhost, safe to print.
  std::string place() const;

  /// Creates nothing.
  bool queue_exists(const std::string& name) { return topology_.queue_exists(name); }
  /// A queue that only this connection can use, and that ends with it. Throws `ChannelError`.
  void declare_exclusive_queue(const std::string& name, const Headers& arguments = {});

  /// Another connection, since a memory or disk alarm blocks one that publishes.
  std::shared_ptr<detail::Transport> connect_publisher() const;

 private:
  amqp::State dial(std::string_view role);

  amqp::Settings settings_;
  amqp::Interrupter interrupter_;
  amqp::Connection connection_;
  amqp::Topology topology_{connection_};
};

}  // namespace twolane::tool
