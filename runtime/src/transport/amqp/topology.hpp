#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "transport/amqp/connection.hpp"
#include "transport/transport.hpp"

namespace twolane::detail::amqp {

/// A binding of a queue, or of an exchange, to a topic.
struct TopicBinding {
  std::string destination;
  std::string topic;
  bool is_to_exchange = false;
  auto operator<=>(const TopicBinding&) const = default;
};

/// Declares exchanges, queues and bindings on a channel of its own, since a refusal closes the channel.
/// Each member throws `ChannelError`, whose text names the thing refused.
class Topology {
 public:
  explicit Topology(Connection& connection) : connection_(connection) {}

  bool exchange_exists(const std::string& name);
  /// Some versions of RabbitMQ refuse that look to a login that may not configure the exchange.
  bool may_look_for_exchange(const std::string& name);
  bool queue_exists(const std::string& name);
  /// Needs no permission when the exchange exists.
  void declare_exchange(const std::string& name);
  /// Returns how many messages are ready in it.
  std::uint32_t declare_queue(const QueueSpec& queue);
  void bind(const std::string& queue, const std::string& topic);
  /// For a binding that may have been made during its exchange's deletion. RabbitMQ 4.2 keeps such a binding but never
  /// routes by it, and making it again changes nothing.
  void doubt(const TopicBinding& binding) { doubtful_.insert(binding); }
  /// Removes each of those and makes it again, while a spare binding routes the topic's messages. It throws no refusal.
  void replace_doubtful_bindings();
  /// Declares and binds quorum queues on several channels at once, since each takes the broker several writes to disk.
  /// It throws no refusal: that comes again when the queue is declared on its own.
  void declare_together(std::vector<const QueueSpec*> queues);
  /// True, once, for a queue that `declare_together` has declared and bound.
  bool take_declared(const std::string& queue) { return declared_.erase(queue) > 0; }

  /// For the delay queues, whose exchanges route by headers.
  void declare_own_exchange(const std::string& name, const char* type, const Headers& arguments = {});
  /// Nobody can publish to it, and the broker deletes it with the last binding from it.
  void declare_auto_deleted_exchange(const std::string& name, const char* type, const Headers& arguments = {});
  void bind_queue(const std::string& exchange, const std::string& queue, const std::string& key,
                  const Headers& arguments = {});
  void unbind_queue(const std::string& exchange, const std::string& queue, const std::string& key,
                    const Headers& arguments = {});
  void bind_by_headers(const std::string& exchange, const std::string& queue, const Headers& arguments) {
    bind_queue(exchange, queue, {}, arguments);
  }
  void bind_exchange(const std::string& from, const std::string& to, const Headers& arguments,
                     const std::string& key = {});
  void delete_queue(const std::string& name);
  void delete_exchange(const std::string& name);

 private:
  void replace(const TopicBinding& binding);
  void unbind(const TopicBinding& binding, const Headers& arguments);
  void declare_batch(std::span<const QueueSpec* const> queues);
  /// Doubts the bindings to each exchange that is gone, and leaves their queues to be declared on their own.
  void check_exchanges(std::span<const QueueSpec* const> queues);
  std::uint32_t declare_queue(const QueueSpec& queue, const Headers& arguments);
  template <class Request>
  void request(const char* action, const std::string& name, amqp_method_number_t method, Request fields);

  Connection& connection_;
  Channel channel_ = 0;
  std::set<std::string> declared_;
  std::set<TopicBinding> doubtful_;
  /// Tells this connection's spare bindings from those of other instances.
  std::string spare_id_;
};

/// For each of these three, the broker closes `channel` if something is missing.
void bind_without_reply(Connection& connection, Channel channel, const std::string& exchange, const std::string& queue,
                        const std::string& key);
void bind_without_reply(Connection& connection, Channel channel, const TopicBinding& binding);
void find_exchange_without_reply(Connection& connection, Channel channel, const std::string& name);

/// The arguments that a queue is declared with. Brokers store them and refuse others, so they can never change.
Headers queue_arguments(const QueueSpec& queue);

}  // namespace twolane::detail::amqp
