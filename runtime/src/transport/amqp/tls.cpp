#include "transport/amqp/tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <new>
#include <system_error>
#include <utility>

#include "codec/text.hpp"
#include "transport/amqp/faults.hpp"

namespace twolane::detail::amqp {
namespace {

// rabbitmq-c frees a failed handshake, and its reason, before it returns. The callbacks run on the dialling thread.
thread_local std::string failure;
thread_local std::string server_name;

constexpr const char* too_old = "the broker does not offer TLS 1.2 or later";

int note_bad_certificate(int valid, X509_STORE_CTX* store) {
  if (valid == 0) {
    failure = std::string("the broker's certificate is refused: ") +
              X509_verify_cert_error_string(X509_STORE_CTX_get_error(store));
  }
  return valid;
}

void note_progress(const SSL* ssl, int where, int alert) {
  // rabbitmq-c has set the server name to the host, and the ClientHello is not written yet.
  if ((where & SSL_CB_HANDSHAKE_START) != 0 && !server_name.empty()) {
    SSL_set_tlsext_host_name(const_cast<SSL*>(ssl), server_name.data());
  }
  // rabbitmq-c gives out the context, which is this socket's alone, and not the session.
  if ((where & SSL_CB_HANDSHAKE_DONE) != 0) SSL_CTX_set_app_data(SSL_get_SSL_CTX(ssl), const_cast<SSL*>(ssl));
  if ((where & SSL_CB_ALERT) == 0 || alert >> 8 != SSL3_AL_FATAL || !failure.empty()) return;
  if ((where & SSL_CB_READ) != 0 && (alert & 0xff) == SSL_AD_PROTOCOL_VERSION) {
    failure = too_old;
  } else if ((where & SSL_CB_READ) != 0) {
    constexpr int certificate_required = 116;
    failure = std::string("the broker ended the TLS handshake: ") + ((alert & 0xff) == certificate_required
                                                                         ? "it requires a client certificate"
                                                                         : SSL_alert_desc_string_long(alert));
  }
}

std::string openssl_reason() {
  const unsigned long error = ERR_peek_error();
  if (error == 0) return "";
  const char* reason = ERR_reason_error_string(error);
  std::string text = ERR_GET_LIB(error) == ERR_LIB_SYS ? std::generic_category().message(ERR_GET_REASON(error))
                                                       : std::string(reason == nullptr ? "unknown reason" : reason);
  ERR_clear_error();
  return text;
}

void expect_loaded(bool loaded, const std::string& what) {
  if (!loaded) throw LinkError("cannot load " + what + ": " + openssl_reason(), true);
}

int count_or_status(const SSL* session, int result) {
  if (result > 0) return result;
  const int error = SSL_get_error(session, result);
  if (error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) return 0;
  return error == SSL_ERROR_ZERO_RETURN ? AMQP_STATUS_CONNECTION_CLOSED : AMQP_STATUS_SSL_ERROR;
}

}  // namespace

amqp_socket_t* new_tls_socket(amqp_connection_state_t state, const Endpoint& endpoint) {
  const TlsOptions& options = endpoint.tls_files;
  const std::string& host = endpoint.server_name.empty() ? endpoint.host : endpoint.server_name;
  server_name = endpoint.server_name;
  take_tls_failure();
  amqp_socket_t* socket = amqp_ssl_socket_new(state);
  if (socket == nullptr) throw std::bad_alloc();
  auto* context = static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket));
  if (SSL_CTX_get_min_proto_version(context) < TLS1_2_VERSION) SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);

  if (options.ca_file.empty()) {
    expect_loaded(SSL_CTX_set_default_verify_paths(context) == 1, "the system's certificate authorities");
  } else {
    expect_loaded(amqp_ssl_socket_set_cacert(socket, options.ca_file.c_str()) == AMQP_STATUS_OK,
                  "the CA file " + quote(options.ca_file));
  }
  if (!options.certificate_file.empty()) {
    const std::string& key = options.key_file.empty() ? options.certificate_file : options.key_file;
    // With no callback OpenSSL would ask the terminal for an encrypted key's pass phrase.
    SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return -1; });
    expect_loaded(amqp_ssl_socket_set_key(socket, options.certificate_file.c_str(), key.c_str()) == AMQP_STATUS_OK &&
                      SSL_CTX_check_private_key(context) == 1,
                  "the client certificate " + quote(options.certificate_file) + " with the key " + quote(key));
  }

  // OpenSSL matches the name during the handshake, IP addresses included, which rabbitmq-c's own check cannot.
  X509_VERIFY_PARAM* expected = SSL_CTX_get0_param(context);
  X509_VERIFY_PARAM_set_hostflags(expected, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  expect_loaded(X509_VERIFY_PARAM_set1_ip_asc(expected, host.c_str()) == 1 ||
                    X509_VERIFY_PARAM_set1_host(expected, host.c_str(), host.size()) == 1,
                "the host name to verify");
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, note_bad_certificate);
  SSL_CTX_set_info_callback(context, note_progress);
  amqp_ssl_socket_set_verify_hostname(socket, 0);
  ERR_clear_error();
  return socket;
}

ssl_st* tls_session(amqp_socket_t* socket) {
  return static_cast<SSL*>(SSL_CTX_get_app_data(static_cast<SSL_CTX*>(amqp_ssl_socket_get_context(socket))));
}

int read_tls(ssl_st* session, char* into, int room) {
  ERR_clear_error();
  return count_or_status(session, SSL_read(session, into, room));
}

int write_tls(ssl_st* session, const char* bytes, int size) {
  ERR_clear_error();
  SSL_set_mode(session, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  return count_or_status(session, SSL_write(session, bytes, size));
}

std::string take_tls_failure() {
  // A peer that only hangs up may be starting, or be behind a proxy with nothing to forward to.
  const int reason = ERR_GET_REASON(ERR_peek_error());
  ERR_clear_error();
  if (failure.empty() && reason == SSL_R_WRONG_VERSION_NUMBER) return "the port does not speak TLS";
  if (failure.empty() && reason == SSL_R_UNSUPPORTED_PROTOCOL) return too_old;
  return std::exchange(failure, {});
}

}  // namespace twolane::detail::amqp
