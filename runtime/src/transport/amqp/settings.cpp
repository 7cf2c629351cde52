#include "transport/amqp/settings.hpp"

#include <algorithm>
#include <mutex>

#include <twolane/errors.hpp>

#include "codec/text.hpp"
#include "transport/amqp/rabbitmq.hpp"
#include "transport/amqp/url_query.hpp"

namespace twolane::detail::amqp {
namespace {

[[noreturn]] void refuse(const std::string& why) { throw ConfigurationError("bad broker URL: " + why); }

/// A value read from a file or the environment often ends in a line break.
std::string trimmed(const std::string& text) {
  constexpr const char* space = " \t\r\n";
  const std::size_t first = text.find_first_not_of(space);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(space) + 1 - first);
}

/// The URL takes precedence, and the options fill in the rest.
Endpoint endpoint_from(const std::string& url, const BusOptions& options) {
  Endpoint endpoint = parse_url(url);
  if (!endpoint.heartbeat) endpoint.heartbeat = options.heartbeat;
  TlsOptions& files = endpoint.tls_files;
  if (files.ca_file.empty()) files.ca_file = options.tls.ca_file;
  if (files.certificate_file.empty()) files.certificate_file = options.tls.certificate_file;
  if (files.key_file.empty()) files.key_file = options.tls.key_file;
  if (!files.key_file.empty() && files.certificate_file.empty()) {
    if (options.tls.key_file.empty()) refuse("it has a keyfile and no certfile");
    throw ConfigurationError("BusOptions::tls has a key_file and no certificate_file");
  }
  if (!endpoint.tls && !(files.ca_file.empty() && files.certificate_file.empty())) {
    throw ConfigurationError("BusOptions::tls is set, but an amqp:// URL is not encrypted; use amqps://");
  }
  if (endpoint.external_login && files.certificate_file.empty()) {
    refuse("auth_mechanism=external logs in by a client certificate, and none is given");
  }
  return endpoint;
}

}  // namespace

std::string Endpoint::display() const {
  const std::string address = host.find(':') == std::string::npos ? host : '[' + host + ']';
  return (tls ? "amqps://" : "amqp://") + address + ':' + std::to_string(port);
}

Endpoint parse_url(const std::string& url, bool for_programmer) {
  const auto advice = [&](const char* text) { return std::string(for_programmer ? text : ""); };
  // rabbitmq-c refuses the escapes of all that is not ASCII, and takes the bytes themselves.
  std::string text = percent_decoded(trimmed(url), 0x80);
  if (text.empty()) refuse("it is empty; give amqp://user:password@host:port/vhost, amqps://... or memory://");
  if (!text.starts_with("amqp://") && !text.starts_with("amqps://")) {
    refuse("its scheme must be amqp://, amqps:// or memory://");
  }
  const std::size_t mark = std::min(text.find('?'), text.size());
  const std::string query = text.substr(std::min(mark + 1, text.size()));
  text.resize(mark);
  amqp_connection_info parts{};
  // An @ after the ? shows that the ? is part of a password.
  if (query.find('@') != std::string::npos || amqp_parse_url(text.data(), &parts) != AMQP_STATUS_OK ||
      parts.port == 0) {
    refuse(
        "expected amqp://user:password@host:port/vhost, with a port from 1 to 65535 and any of "
        "@ : / # ? % [ ] in a user, password, vhost or query value percent-escaped");
  }
  // rabbitmq-c reads a trailing slash as a vhost with an empty name, which no broker has.
  Endpoint endpoint{parts.host, parts.port,     parts.ssl != 0,
                    parts.user, parts.password, *parts.vhost == '\0' ? "/" : parts.vhost};
  if (std::ranges::any_of(endpoint.host, [](unsigned char byte) { return byte <= ' ' || byte == ','; })) {
    refuse("it takes one host name, with no spaces" + advice("; list other nodes in BusOptions::fallback_urls"));
  }
  read_query(query, endpoint);
  return endpoint;
}

Settings settings_from(const BusOptions& options) {
  Settings settings{
      {endpoint_from(options.url, options)}, options.service, options.connect_timeout, options.topology_refresh};
  for (const std::string& url : options.fallback_urls) {
    settings.endpoints.push_back(endpoint_from(url, options));
  }
  if (options.credentials) {
    settings.credentials = [ask = std::make_shared<std::function<Credentials()>>(options.credentials),
                            mutex = std::make_shared<std::mutex>()] {
      const std::lock_guard lock(*mutex);
      return (*ask)();
    };
  }
  return settings;
}

}  // namespace twolane::detail::amqp
