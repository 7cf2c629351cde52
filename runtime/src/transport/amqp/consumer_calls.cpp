#include "transport/amqp/consumer_calls.hpp"

#include "transport/amqp/fields.hpp"

namespace twolane::detail::amqp {

std::string consumer_tag(std::uint64_t number) {
  constexpr std::uint64_t same_length = 1'000'000'000'000;
  return "twolane-" + std::to_string(same_length + number);
}

void start_consumer(Connection& connection, Channel channel, const std::string& queue, const std::string& tag,
                    int prefetch, const Headers& arguments) {
  connection.call(channel, AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{0, static_cast<std::uint16_t>(prefetch), 0});
  FieldWriter writer;
  connection.call(channel, AMQP_BASIC_CONSUME_METHOD,
                  amqp_basic_consume_t{0, bytes_of(queue), bytes_of(tag), 0, 0, 0, 0, writer.table(arguments)});
}

void cancel_consumer(Connection& connection, Channel channel, const std::string& tag) {
  connection.call(channel, AMQP_BASIC_CANCEL_METHOD, amqp_basic_cancel_t{bytes_of(tag), 0});
}

void start_stand_in(Connection& connection, Channel channel, const std::string& queue, Headers arguments) {
  constexpr int largest_prefetch = 65535;
  arguments["x-priority"] = 1;
  start_consumer(connection, channel, queue, "twolane-stand-in", largest_prefetch, arguments);
}

void await_queue(Connection& connection, Channel channel, const std::string& queue, const std::string& tag,
                 Headers arguments) {
  arguments["x-priority"] = -1;
  start_consumer(connection, channel, queue, tag, 1, arguments);
  cancel_consumer(connection, channel, tag);
}

void ask_for_counts(Connection& connection, Channel channel, const std::string& queue) {
  connection.call(channel, AMQP_QUEUE_DECLARE_METHOD,
                  amqp_queue_declare_t{0, bytes_of(queue), 1, 0, 0, 0, 0, amqp_empty_table});
}

}  // namespace twolane::detail::amqp
