#include "tap.hpp"

#include <poll.h>
#include <unistd.h>

#include <climits>

#include "codec/text.hpp"
#include "message_json.hpp"
#include "terminal.hpp"
#include "transport/amqp/fields.hpp"
#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::tool {

Tap::Tap(Client& client)
    : client_(client), connection_(client.connection()), name_("twolane-tap." + detail::random_id()) {
  // A watcher that falls behind loses its oldest copies, and does not fill the broker.
  client_.declare_exclusive_queue(name_, {{"x-max-length", 100'000}, {"x-max-length-bytes", 64 << 20}});
  channel_ = connection_.open_channel();
  connection_.call(channel_, AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{0, 64, 0});
  connection_.call(channel_, AMQP_BASIC_CONSUME_METHOD,
                   amqp_basic_consume_t{0, amqp::bytes_of(name_), {}, 0, 0, 0, 0, amqp_empty_table});
}

void Tap::bind(const std::string& topic) {
  const std::string exchange = detail::exchange_of(topic);
  if (!client_.topology().exchange_exists(exchange)) {
    throw Failure("no service has used " + detail::quote(topic) + " on " + client_.place() + ": there is no exchange " +
                  detail::quote(exchange));
  }
  client_.topology().bind(name_, topic);
}

// Binding the queue itself with "#" would make every command routable. The broker counts only the queues that a
// message reaches, so a headers exchange goes in between.
void Tap::bind_consequences(const std::string& exchange, const std::string& request_id) {
  const Headers wanted{{"x-match", "all"}, {detail::header::answers, request_id}};
  amqp::FieldWriter writer;
  const amqp_bytes_t own = amqp::bytes_of(name_);
  const amqp::Channel channel = connection_.open_channel();
  connection_.call(channel, AMQP_EXCHANGE_DECLARE_METHOD,
                   amqp_exchange_declare_t{0, own, amqp::bytes_of("headers"), 0, 0, 1, 1, 0, amqp_empty_table});
  connection_.call(channel, AMQP_QUEUE_BIND_METHOD, amqp_queue_bind_t{0, own, own, {}, 0, writer.table(wanted)});
  connection_.call(channel, AMQP_EXCHANGE_BIND_METHOD,
                   amqp_exchange_bind_t{0, own, amqp::bytes_of(exchange), amqp::bytes_of("#"), 0, amqp_empty_table});
}

std::optional<detail::Envelope> Tap::next() {
  if (received_.empty()) receive();
  if (received_.empty()) {
    connection_.wait(std::chrono::milliseconds(50));
    receive();
  }
  if (received_.empty()) return std::nullopt;
  amqp::Delivered delivered = std::move(received_.front());
  received_.pop_front();
  connection_.send(channel_, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{delivered.tag, 0});
  return std::move(*delivered.message);
}

void Tap::print(std::string_view text) {
  while (!text.empty()) {
    pollfd output{STDOUT_FILENO, POLLOUT, 0};
    if (poll(&output, 1, 250) <= 0) {
      receive();
      continue;
    }
    // A pipe that has room takes this much without blocking.
    const std::string_view piece = text.substr(0, PIPE_BUF);
    tool::print(piece);
    text.remove_prefix(piece.size());
  }
}

void Tap::receive() {
  while (std::optional<amqp::Event> event = connection_.poll()) {
    if (auto* delivered = std::get_if<amqp::Delivered>(&*event)) {
      received_.push_back(std::move(*delivered));
    } else if (std::holds_alternative<amqp::Cancelled>(*event)) {
      throw Failure("the tool's own queue was deleted");
    } else if (const auto* closed = std::get_if<amqp::ChannelClosed>(&*event); closed && closed->channel == channel_) {
      throw Failure("the broker closed the channel: " + closed->text);
    }
  }
}

std::string body_line(const detail::Envelope& message) {
  const std::string body = decoded_body(message).value_or(message.body);
  return is_utf8(body) ? printable(body) : "(not UTF-8, in base64) " + base64(body);
}

}  // namespace twolane::tool
