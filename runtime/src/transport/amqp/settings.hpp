#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <twolane/options.hpp>

namespace twolane::detail::amqp {

struct Endpoint {
  std::string host;
  int port = 0;
  bool tls = false;
  std::string user;
  std::string password;
  std::string vhost;

  // From the URL's query.
  TlsOptions tls_files = {};
  /// The name to ask for and to verify; `host` when empty.
  std::string server_name = {};
  /// The login is by the client certificate.
  bool external_login = false;
  std::optional<std::chrono::seconds> heartbeat = {};
  /// How long the host has to accept.
  std::chrono::milliseconds connection_timeout = std::chrono::seconds(3);
  int channel_max = 0;
  int frame_max = 0;

  /// Safe to print: it has no password.
  std::string display() const;
};

/// Throws `ConfigurationError`, whose text never repeats the URL: a password may be anywhere in a malformed one.
/// With `for_programmer` it may advise a member of `BusOptions`.
Endpoint parse_url(const std::string& url, bool for_programmer = true);

struct Settings {
  /// Each has its TLS files and its heartbeat filled in.
  std::vector<Endpoint> endpoints;
  std::string service;
  std::chrono::milliseconds connect_timeout;
  std::chrono::milliseconds topology_refresh;
  /// Thread-safe. May be empty.
  std::function<Credentials()> credentials = {};
};

/// Throws `ConfigurationError`.
Settings settings_from(const BusOptions& options);

}  // namespace twolane::detail::amqp
