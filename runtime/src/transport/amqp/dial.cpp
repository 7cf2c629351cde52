#include "transport/amqp/dial.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <climits>
#include <new>

#include "codec/text.hpp"
#include "transport/amqp/faults.hpp"
#include "transport/amqp/fields.hpp"
#include "transport/amqp/tls.hpp"
#include "wire/frame_size.hpp"

namespace twolane::detail::amqp {
namespace {

constexpr timeval login_timeout{10, 0};

[[noreturn]] void fail(const Endpoint& endpoint, const std::string& cause) {
  const std::string tls_failure = endpoint.tls ? take_tls_failure() : "";
  throw LinkError("cannot connect to " + endpoint.display() + ": " + (tls_failure.empty() ? cause : tls_failure),
                  !tls_failure.empty());
}

void check_login(const amqp_rpc_reply_t& reply, const Endpoint& endpoint) {
  if (reply.reply_type == AMQP_RESPONSE_NORMAL) return;
  if (reply.reply_type == AMQP_RESPONSE_LIBRARY_EXCEPTION &&
      reply.library_error == AMQP_STATUS_BROKER_UNSUPPORTED_SASL_METHOD) {
    throw LinkError(
        endpoint.display() + " does not offer the login mechanism " + (endpoint.external_login ? "EXTERNAL" : "PLAIN"),
        true);
  }
  if (reply.reply_type != AMQP_RESPONSE_SERVER_EXCEPTION || reply.reply.id != AMQP_CONNECTION_CLOSE_METHOD) {
    fail(endpoint, std::string("the AMQP handshake failed: ") + amqp_error_string2(reply.library_error));
  }
  const auto& close = *static_cast<const amqp_connection_close_t*>(reply.reply.decoded);
  const std::string said = quote(view_of(close.reply_text));
  if (close.reply_code == AMQP_ACCESS_REFUSED) {
    const std::string who = endpoint.external_login ? "by the client certificate" : "of user " + quote(endpoint.user);
    throw LinkError(endpoint.display() + " refused the login " + who + ": " + said, true);
  }
  if (close.reply_code == AMQP_NOT_ALLOWED) {
    throw LinkError(endpoint.display() + " refused to open vhost " + quote(endpoint.vhost) + ": " + said, true);
  }
  fail(endpoint, "the broker said " + said);
}

}  // namespace

void Interrupter::watch(int socket) {
  const std::lock_guard lock(mutex_);
  socket_ = Descriptor(fcntl(socket, F_DUPFD_CLOEXEC, 0));
  if (socket_.get() < 0) throw LinkError("cannot watch the socket: " + std::generic_category().message(errno));
  if (interrupted_) shutdown(socket_.get(), SHUT_RDWR);
}

void Interrupter::forget() {
  const std::lock_guard lock(mutex_);
  socket_ = {};
}

void Interrupter::interrupt() {
  const std::lock_guard lock(mutex_);
  interrupted_ = true;
  if (socket_.get() >= 0) shutdown(socket_.get(), SHUT_RDWR);
}

Endpoint with_credentials(Endpoint endpoint, const Settings& settings) {
  if (!settings.credentials) return endpoint;
  try {
    Credentials credentials = settings.credentials();
    if (!credentials.user.empty()) endpoint.user = std::move(credentials.user);
    endpoint.password = std::move(credentials.password);
    return endpoint;
  } catch (const std::exception& error) {
    throw LinkError("BusOptions::credentials threw: " + quote(error.what()));
  } catch (...) {
    throw LinkError("BusOptions::credentials threw");
  }
}

State open_socket(const Endpoint& endpoint, Interrupter& interrupter) {
  State state(amqp_new_connection());
  if (!state) throw std::bad_alloc();
  amqp_socket_t* socket = endpoint.tls ? new_tls_socket(state.get(), endpoint) : amqp_tcp_socket_new(state.get());
  if (socket == nullptr) throw std::bad_alloc();
  const auto milliseconds = endpoint.connection_timeout.count();
  const timeval timeout{milliseconds / 1000, milliseconds % 1000 * 1000};
  const int status = amqp_socket_open_noblock(socket, endpoint.host.c_str(), endpoint.port, &timeout);
  if (status == AMQP_STATUS_SOCKET_ERROR) fail(endpoint, "the connection was refused, or the host is unreachable");
  if (status != AMQP_STATUS_OK) fail(endpoint, amqp_error_string2(status));
  if (endpoint.tls) state.tls = tls_session(socket);
  interrupter.watch(amqp_get_sockfd(state.get()));
  return state;
}

std::string connection_name(const Settings& settings, std::string_view role) {
  return settings.service + " (" + std::string(role) + ')';
}

State dial(const Endpoint& address, const Settings& settings, std::string_view role, Interrupter& interrupter) {
  const Endpoint endpoint = with_credentials(address, settings);
  State state = open_socket(endpoint, interrupter);

  const Headers client{
      {"product", "twolane"},
      {"connection_name", connection_name(settings, role)},
      {"capabilities", HeaderValue::Table{{"connection.blocked", true}, {"consumer_cancel_notify", true}}}};
  FieldWriter writer;
  const amqp_table_t properties = writer.table(client);
  amqp_set_handshake_timeout(state.get(), &login_timeout);
  amqp_set_rpc_timeout(state.get(), &login_timeout);
  const int frame_max = std::min<int>(endpoint.frame_max > 0 ? endpoint.frame_max : INT_MAX, default_frame_size);
  const auto log_in = [&](auto... identity) {
    return amqp_login_with_properties(
        state.get(), endpoint.vhost.c_str(),
        endpoint.channel_max > 0 ? endpoint.channel_max : AMQP_DEFAULT_MAX_CHANNELS, frame_max,
        static_cast<int>(endpoint.heartbeat.value_or(std::chrono::seconds(0)).count()), &properties, identity...);
  };
  // The broker takes EXTERNAL's identity from the certificate, and rabbitmq-c fails on an empty one.
  check_login(endpoint.external_login
                  ? log_in(AMQP_SASL_METHOD_EXTERNAL, "*")
                  : log_in(AMQP_SASL_METHOD_PLAIN, endpoint.user.c_str(), endpoint.password.c_str()),
              endpoint);
  return state;
}

}  // namespace twolane::detail::amqp
