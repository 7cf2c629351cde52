#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "transport/amqp/topology.hpp"

namespace twolane::detail::amqp {

/// Declares the queues, exchanges and bindings that a delayed message passes through, each at its first use.
class DelayTopology {
 public:
  explicit DelayTopology(std::function<void(const QueueSpec&)> on_declared) : on_declared_(std::move(on_declared)) {}

  bool has(const DelayRoute& route) const;
  /// Throws `ChannelError`.
  void declare(Topology& topology, const DelayRoute& route);
  /// Something may have been deleted, so each part is declared again at its next use.
  void forget() { declared_.clear(); }

 private:
  /// One declaration with what it needs, under a name by which it is remembered.
  struct Part {
    std::string name;
    std::function<void(Topology&)> declare;
  };

  std::vector<Part> parts_of(const DelayRoute& route) const;
  void declare_target(Topology& topology, const DelayRoute& route) const;
  void declare_queue(Topology& topology, const QueueSpec& queue) const;

  const std::function<void(const QueueSpec&)> on_declared_;
  std::set<std::string> declared_;
};

}  // namespace twolane::detail::amqp
