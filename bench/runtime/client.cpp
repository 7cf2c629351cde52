#include "client.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "workload.hpp"

namespace bench {
namespace {

void expect_ok(int status) {
  if (status != AMQP_STATUS_OK) throw std::runtime_error(amqp_error_string2(status));
}

void expect_normal(const amqp_rpc_reply_t& reply) {
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION)
    throw std::runtime_error(amqp_error_string2(reply.library_error));
  const amqp_bytes_t text = reply.reply.id == AMQP_CHANNEL_CLOSE_METHOD
                                ? static_cast<amqp_channel_close_t*>(reply.reply.decoded)->reply_text
                                : static_cast<amqp_connection_close_t*>(reply.reply.decoded)->reply_text;
  throw std::runtime_error(std::string(view_of(text)));
}

}  // namespace

Client::Client(std::string url) {
  amqp_connection_info parts{};
  expect_ok(amqp_parse_url(url.data(), &parts));
  amqp_socket_t* socket = parts.ssl != 0 ? amqp_ssl_socket_new(state()) : amqp_tcp_socket_new(state());
  if (const char* authority = std::getenv("SSL_CERT_FILE"); authority != nullptr && parts.ssl != 0) {
    expect_ok(amqp_ssl_socket_set_cacert(socket, authority));
  }
  expect_ok(amqp_socket_open(socket, parts.host, parts.port));
  expect_normal(amqp_login(state(), parts.vhost, 0, AMQP_DEFAULT_FRAME_SIZE, 0, AMQP_SASL_METHOD_PLAIN, parts.user,
                           parts.password));
  amqp_channel_open(state(), channel);
  check();
  amqp_confirm_select(state(), channel);
  check();
}

void Client::check() const { expect_normal(amqp_get_rpc_reply(state())); }

void Client::consume(const char* queue, int prefetch) {
  amqp_basic_qos(state(), channel, 0, prefetch, 0);
  check();
  amqp_basic_consume(state(), channel, bytes_of(queue), amqp_empty_bytes, 0, 0, 0, amqp_empty_table);
  check();
}

void Client::publish(std::string_view topic, std::string_view body, std::string_view correlation_id,
                     std::string_view message_id) {
  amqp_basic_properties_t properties{};
  properties._flags = AMQP_BASIC_CONTENT_TYPE_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_CORRELATION_ID_FLAG;
  if (!message_id.empty()) properties._flags |= AMQP_BASIC_MESSAGE_ID_FLAG;
  properties.content_type = bytes_of("application/json");
  properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
  properties.correlation_id = bytes_of(correlation_id);
  properties.message_id = bytes_of(message_id);
  expect_ok(
      amqp_basic_publish(state(), channel, bytes_of(exchange), bytes_of(topic), 0, 0, &properties, bytes_of(body)));
}

void Client::ack_through(std::uint64_t tag) { expect_ok(amqp_basic_ack(state(), channel, tag, 1)); }

amqp_frame_t Client::read() {
  amqp_maybe_release_buffers(state());
  amqp_frame_t frame;
  expect_ok(amqp_simple_wait_frame(state(), &frame));
  if (frame.frame_type == AMQP_FRAME_METHOD) {
    const amqp_method_number_t method = frame.payload.method.id;
    if (method != AMQP_BASIC_DELIVER_METHOD && method != AMQP_BASIC_ACK_METHOD) {
      throw std::runtime_error(std::string("unexpected ") + amqp_method_name(method));
    }
  }
  return frame;
}

void Client::cork(bool on) {
  if (std::exchange(corked_, on) == on) return;
  const int value = on ? 1 : 0;
  setsockopt(amqp_get_sockfd(state()), IPPROTO_TCP, TCP_CORK, &value, sizeof value);
}

void Client::close() {
  cork(false);
  expect_normal(amqp_connection_close(state(), AMQP_REPLY_SUCCESS));
}

}  // namespace bench
