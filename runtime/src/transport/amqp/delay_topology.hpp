#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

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
  using Level = std::optional<std::chrono::milliseconds>;

  /// What is declared of one service's delay queues, once their entry is.
  struct Declared {
    std::map<DelayRoute::Kind, std::set<std::string>> targets;
    /// From a level or the entry, to a level or the end.
    std::set<std::pair<Level, Level>> steps;
  };

  void declare_entry(Topology& topology, const std::string& service) const;
  void declare_target(Topology& topology, const DelayRoute& route) const;
  void declare_step(Topology& topology, const std::string& service, Level from, Level to) const;
  void declare_queue(Topology& topology, const QueueSpec& queue) const;

  const std::function<void(const QueueSpec&)> on_declared_;
  std::map<std::string, Declared> declared_;
};

}  // namespace twolane::detail::amqp
