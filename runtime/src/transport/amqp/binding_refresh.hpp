#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "transport/amqp/topology.hpp"

namespace twolane::detail::amqp {

/// Makes one connection's bindings again, since the broker gives no sign when an exchange is deleted with them.
///
/// Each binding costs the broker a write, even if it exists. So an exchange with many gets a witness: an auto-deleted
/// exchange that is bound to it, and therefore deleted with it. While the witness exists, only a few are made, in turn.
/// It is named after the bindings, so that only instances that make the same ones share it.
///
/// Each exchange is looked for right after its bindings are made. If it has gone, the next run replaces them.
class BindingRefresh {
 public:
  BindingRefresh(Connection& connection, Topology& topology, std::string service)
      : connection_(connection), topology_(topology), service_(std::move(service)) {}

  /// Awaits no binding's reply. If something is gone, the broker closes `channel`.
  /// `complete` says that no queue is left out for being closed.
  void run(Channel channel, const std::vector<const QueueSpec*>& queues, bool complete);
  /// To be called when the broker has closed that channel.
  void on_closed(const ChannelClosed& closed);

 private:
  using Bindings = std::vector<TopicBinding>;

  struct Exchange {
    /// As at the last run.
    Bindings bindings;
    /// Empty when there is none.
    std::string witness;
    bool witness_refused = false;
    std::size_t next = 0;
  };

  /// True when the exchange has not been deleted since all its bindings were last made.
  bool is_unchanged(const std::string& name, Exchange& exchange);

  Connection& connection_;
  Topology& topology_;
  const std::string service_;
  std::map<std::string, Exchange> exchanges_;
  /// The bindings that were last made on each exchange.
  std::map<std::string, Bindings> made_;
  /// The exchanges that this login may not look for.
  std::set<std::string> hidden_;
};

}  // namespace twolane::detail::amqp
