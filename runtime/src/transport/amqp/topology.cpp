#include "transport/amqp/topology.hpp"

#include <algorithm>
#include <map>

#include "codec/text.hpp"
#include "transport/amqp/fields.hpp"
#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::detail::amqp {
namespace {

constexpr std::size_t channels_at_once = 16;
/// A batch must end well within the time that a reply may take.
constexpr std::size_t queues_per_batch = 8 * channels_at_once;

amqp_exchange_declare_t topic_exchange(const std::string& name, bool passive) {
  return {0, bytes_of(name), bytes_of("topic"), passive ? 1 : 0, 1, 0, 0, 0, amqp_empty_table};
}

}  // namespace

Headers queue_arguments(const QueueSpec& queue) {
  // With no type, the vhost's default would apply, which may be quorum.
  if (queue.type == QueueType::classic) return {{"x-queue-type", "classic"}};

  // RabbitMQ 4 drops a message at its 21st delivery, and 3.10 reads -1 as "drop at the first return".
  Headers arguments{{"x-queue-type", "quorum"}, {"x-delivery-limit", 2'000'000'000}};
  if (queue.single_active_consumer) arguments["x-single-active-consumer"] = true;
  if (queue.time_to_live) arguments["x-message-ttl"] = queue.time_to_live->count();
  if (!queue.dead_letter_exchange.empty()) {
    arguments["x-dead-letter-exchange"] = queue.dead_letter_exchange;
    // Without the second, the first falls back to at-most-once.
    arguments["x-dead-letter-strategy"] = "at-least-once";
    arguments["x-overflow"] = "reject-publish";
  }
  if (queue.temporary) arguments["x-expires"] = std::chrono::milliseconds(std::chrono::minutes(10)).count();
  return arguments;
}

void bind_without_reply(Connection& connection, Channel channel, const std::string& exchange, const std::string& queue,
                        const std::string& key) {
  connection.send(channel, AMQP_QUEUE_BIND_METHOD,
                  amqp_queue_bind_t{0, bytes_of(queue), bytes_of(exchange), bytes_of(key), 1, amqp_empty_table});
}

void bind_without_reply(Connection& connection, Channel channel, const TopicBinding& binding) {
  const std::string exchange = exchange_of(binding.topic);
  if (!binding.is_to_exchange)
    return bind_without_reply(connection, channel, exchange, binding.destination, binding.topic);
  connection.send(
      channel, AMQP_EXCHANGE_BIND_METHOD,
      amqp_exchange_bind_t{0, bytes_of(binding.destination), bytes_of(exchange), bytes_of(binding.topic), 1, {}});
}

void find_exchange_without_reply(Connection& connection, Channel channel, const std::string& name) {
  amqp_exchange_declare_t request = topic_exchange(name, true);
  request.nowait = 1;
  connection.send(channel, AMQP_EXCHANGE_DECLARE_METHOD, request);
}

template <class Request>
void Topology::request(const char* action, const std::string& name, amqp_method_number_t method, Request fields) {
  try {
    if (!connection_.is_open(channel_)) channel_ = connection_.open_channel();
    connection_.call(channel_, method, fields);
  } catch (const ChannelError& error) {
    throw ChannelError(error.code(), std::string("cannot ") + action + ' ' + quote(name) + ": " + error.what());
  }
}

bool Topology::exchange_exists(const std::string& name) {
  try {
    request("find exchange", name, AMQP_EXCHANGE_DECLARE_METHOD, topic_exchange(name, true));
    return true;
  } catch (const ChannelError& error) {
    // Some brokers need a permission even for a passive declare. The publish or the bind will show any error.
    return error.code() != AMQP_NOT_FOUND;
  }
}

bool Topology::may_look_for_exchange(const std::string& name) {
  try {
    request("find exchange", name, AMQP_EXCHANGE_DECLARE_METHOD, topic_exchange(name, true));
    return true;
  } catch (const ChannelError& error) {
    return error.code() != AMQP_ACCESS_REFUSED;
  }
}

bool Topology::queue_exists(const std::string& name) {
  try {
    declare_queue({.name = name, .declare = false});
    return true;
  } catch (const ChannelError& error) {
    if (error.code() != AMQP_NOT_FOUND) throw;
    return false;
  }
}

void Topology::declare_exchange(const std::string& name) {
  try {
    request("declare exchange", name, AMQP_EXCHANGE_DECLARE_METHOD, topic_exchange(name, false));
  } catch (const ChannelError& error) {
    // It is the one argument that the broker compares, and it does so last: the exchange is otherwise as we need it.
    const bool has_alternate = error.code() == AMQP_PRECONDITION_FAILED &&
                               std::string_view(error.what()).find("'alternate-exchange'") != std::string_view::npos;
    if (!has_alternate && (error.code() != AMQP_ACCESS_REFUSED || !exchange_exists(name))) throw;
  }
}

std::uint32_t Topology::declare_queue(const QueueSpec& queue) {
  try {
    return declare_queue(queue, queue_arguments(queue));
  } catch (const ChannelError& error) {
    if (error.code() == AMQP_PRECONDITION_FAILED && queue.type == QueueType::classic) {
      try {
        // As DShop and twolane 0.1.0 declared it, whatever type the broker gave it then.
        return declare_queue(queue, {});
      } catch (const ChannelError&) {  // NOLINT(bugprone-empty-catch): the first refusal is the one to tell.
      }
    }
    // Only a subscription's queue has topics, and only there has the user a choice.
    if (error.code() != AMQP_PRECONDITION_FAILED || queue.topics.empty()) throw;
    throw ChannelError(error.code(),
                       std::string(error.what()) + "; to use it as it is, subscribe with Queue{.declare = false}");
  }
}

std::uint32_t Topology::declare_queue(const QueueSpec& queue, const Headers& arguments) {
  FieldWriter writer;
  request(queue.declare ? "declare queue" : "find queue", queue.name, AMQP_QUEUE_DECLARE_METHOD,
          amqp_queue_declare_t{0, bytes_of(queue.name), queue.declare ? 0 : 1, 1, 0, 0, 0, writer.table(arguments)});
  return connection_.message_count();
}

void Topology::bind(const std::string& queue, const std::string& topic) {
  const std::string exchange = exchange_of(topic);
  declare_exchange(exchange);
  bind_queue(exchange, queue, topic);
  if (!exchange_exists(exchange)) doubt({queue, topic});
}

void Topology::replace_doubtful_bindings() {
  std::erase_if(doubtful_, [this](const TopicBinding& binding) {
    try {
      replace(binding);
      return exchange_exists(exchange_of(binding.topic));
    } catch (const ChannelError& error) {
      return error.code() != AMQP_NOT_FOUND;
    }
  });
}

void Topology::replace(const TopicBinding& binding) {
  const std::string exchange = exchange_of(binding.topic);
  const auto bind_with = [&](const Headers& arguments) {
    if (binding.is_to_exchange) return bind_exchange(exchange, binding.destination, arguments, binding.topic);
    bind_queue(exchange, binding.destination, binding.topic, arguments);
  };
  if (spare_id_.empty()) spare_id_ = random_id();
  const Headers spare{{"twolane-spare", spare_id_}};
  bind_with(spare);
  unbind(binding, {});
  bind_with({});
  unbind(binding, spare);
}

void Topology::unbind(const TopicBinding& binding, const Headers& arguments) {
  const std::string exchange = exchange_of(binding.topic);
  if (!binding.is_to_exchange) return unbind_queue(exchange, binding.destination, binding.topic, arguments);
  FieldWriter writer;
  request("unbind exchange", binding.destination, AMQP_EXCHANGE_UNBIND_METHOD,
          amqp_exchange_unbind_t{0, bytes_of(binding.destination), bytes_of(exchange), bytes_of(binding.topic), 0,
                                 writer.table(arguments)});
}

void Topology::declare_together(std::vector<const QueueSpec*> queues) {
  std::erase_if(queues, [](const QueueSpec* queue) {
    return queue->type != QueueType::quorum || !queue->declare || queue->temporary || queue->topics.empty();
  });
  if (queues.size() < 2) return;
  std::set<std::string> exchanges;
  try {
    for (const QueueSpec* queue : queues) {
      for (const std::string& topic : queue->topics) {
        if (exchanges.insert(exchange_of(topic)).second) declare_exchange(exchange_of(topic));
      }
    }
  } catch (const ChannelError&) {
    return;
  }
  for (std::size_t first = 0; first < queues.size(); first += queues_per_batch) {
    declare_batch(std::span(queues).subspan(first, std::min(queues_per_batch, queues.size() - first)));
  }
}

void Topology::declare_batch(std::span<const QueueSpec* const> queues) {
  // No more than the queues will need for themselves, so that a low channel_max is enough.
  std::vector<Channel> channels(std::min(channels_at_once, queues.size()));
  std::ranges::generate(channels, [this] { return connection_.open_channel(); });
  for (std::size_t index = 0; index < queues.size(); ++index) {
    const Channel channel = channels[index % channels.size()];
    const QueueSpec& queue = *queues[index];
    const Headers arguments = queue_arguments(queue);
    FieldWriter writer;
    connection_.send(channel, AMQP_QUEUE_DECLARE_METHOD,
                     amqp_queue_declare_t{0, bytes_of(queue.name), 0, 1, 0, 0, 1, writer.table(arguments)});
    for (const std::string& topic : queue.topics) {
      bind_without_reply(connection_, channel, exchange_of(topic), queue.name, topic);
    }
  }
  for (std::size_t first = 0; first < channels.size(); ++first) {
    try {
      // A channel answers in order, so any reply shows that it has done all that came before.
      connection_.call(channels[first], AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{0, 1, 0});
      connection_.close_channel(channels[first]);
    } catch (const ChannelError&) {
      continue;
    }
    for (std::size_t index = first; index < queues.size(); index += channels.size()) {
      declared_.insert(queues[index]->name);
    }
  }
  check_exchanges(queues);
}

void Topology::check_exchanges(std::span<const QueueSpec* const> queues) {
  std::map<std::string, bool> exists;
  for (const QueueSpec* queue : queues) {
    for (const std::string& topic : queue->topics) {
      const auto [exchange, is_new] = exists.try_emplace(exchange_of(topic));
      if (is_new) exchange->second = exchange_exists(exchange->first);
      if (exchange->second) continue;
      doubt({queue->name, topic});
      declared_.erase(queue->name);
    }
  }
}

void Topology::declare_own_exchange(const std::string& name, const char* type, const Headers& arguments) {
  FieldWriter writer;
  request("declare exchange", name, AMQP_EXCHANGE_DECLARE_METHOD,
          amqp_exchange_declare_t{0, bytes_of(name), bytes_of(type), 0, 1, 0, 0, 0, writer.table(arguments)});
}

void Topology::declare_auto_deleted_exchange(const std::string& name, const char* type, const Headers& arguments) {
  FieldWriter writer;
  request("declare exchange", name, AMQP_EXCHANGE_DECLARE_METHOD,
          amqp_exchange_declare_t{0, bytes_of(name), bytes_of(type), 0, 1, 1, 1, 0, writer.table(arguments)});
}

void Topology::bind_queue(const std::string& exchange, const std::string& queue, const std::string& key,
                          const Headers& arguments) {
  FieldWriter writer;
  request("bind queue", queue, AMQP_QUEUE_BIND_METHOD,
          amqp_queue_bind_t{0, bytes_of(queue), bytes_of(exchange), bytes_of(key), 0, writer.table(arguments)});
}

void Topology::unbind_queue(const std::string& exchange, const std::string& queue, const std::string& key,
                            const Headers& arguments) {
  FieldWriter writer;
  request("unbind queue", queue, AMQP_QUEUE_UNBIND_METHOD,
          amqp_queue_unbind_t{0, bytes_of(queue), bytes_of(exchange), bytes_of(key), writer.table(arguments)});
}

void Topology::bind_exchange(const std::string& from, const std::string& to, const Headers& arguments,
                             const std::string& key) {
  FieldWriter writer;
  request("bind exchange", to, AMQP_EXCHANGE_BIND_METHOD,
          amqp_exchange_bind_t{0, bytes_of(to), bytes_of(from), bytes_of(key), 0, writer.table(arguments)});
}

void Topology::delete_queue(const std::string& name) {
  request("delete queue", name, AMQP_QUEUE_DELETE_METHOD, amqp_queue_delete_t{0, bytes_of(name), 0, 0, 0});
}

void Topology::delete_exchange(const std::string& name) {
  request("delete exchange", name, AMQP_EXCHANGE_DELETE_METHOD, amqp_exchange_delete_t{0, bytes_of(name), 0, 0});
}

}  // namespace twolane::detail::amqp
