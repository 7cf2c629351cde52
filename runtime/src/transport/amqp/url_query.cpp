#include "transport/amqp/url_query.hpp"

#include <strings.h>

#include <algorithm>
#include <charconv>

#include <twolane/errors.hpp>

#include "codec/text.hpp"

namespace twolane::detail::amqp {
namespace {

struct Parameter {
  std::string name;
  std::string value;

  [[noreturn]] void refuse(const std::string& why) const {
    throw ConfigurationError("bad broker URL: the query parameter " + quote(name) + ' ' + why);
  }

  bool is(const char* word) const { return strcasecmp(value.c_str(), word) == 0; }

  int number(int lowest, int highest) const {
    int read = 0;
    const char* end = value.data() + value.size();
    const auto [stop, error] = std::from_chars(value.data(), end, read);
    if (error != std::errc() || stop != end || read < lowest || read > highest) {
      refuse("must be a whole number from " + std::to_string(lowest) + " to " + std::to_string(highest));
    }
    return read;
  }
};

/// False when it is not about TLS.
bool read_tls_parameter(const Parameter& given, Endpoint& endpoint) {
  if (given.name == "cacertfile") {
    endpoint.tls_files.ca_file = given.value;
  } else if (given.name == "certfile") {
    endpoint.tls_files.certificate_file = given.value;
  } else if (given.name == "keyfile") {
    endpoint.tls_files.key_file = given.value;
  } else if (given.name == "server_name_indication") {
    endpoint.server_name = given.is("disable") ? "" : given.value;
  } else if (given.name == "verify") {
    if (!given.is("verify_peer")) given.refuse("must be verify_peer: the broker's certificate is always verified");
  } else if (given.name != "fail_if_no_peer_cert") {
    // That one is common in URLs, and has an effect only on a server.
    return false;
  }
  if (!endpoint.tls) given.refuse("needs amqps://; an amqp:// URL is not encrypted");
  return true;
}

}  // namespace

void read_query(std::string_view query, Endpoint& endpoint) {
  std::optional<Parameter> first_mechanism;
  bool has_mechanism = false;
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    if (pair.empty()) continue;
    const std::size_t equals = std::min(pair.find('='), pair.size());
    const Parameter given{std::string(pair.substr(0, equals)),
                          percent_decoded(std::string(pair.substr(std::min(equals + 1, pair.size()))))};
    if (given.name == "heartbeat") {
      endpoint.heartbeat = std::chrono::seconds(given.number(0, 65535));
    } else if (given.name == "connection_timeout") {
      endpoint.connection_timeout = std::chrono::milliseconds(given.number(1, 3'600'000));
    } else if (given.name == "channel_max") {
      endpoint.channel_max = given.number(0, 65535);
    } else if (given.name == "frame_max") {
      endpoint.frame_max = given.is("0") ? 0 : given.number(8192, 1 << 30);
    } else if (given.name == "auth_mechanism") {
      // They are listed in order of preference. AMQPLAIN is another encoding of PLAIN's user and password.
      if (!first_mechanism) first_mechanism = given;
      if (has_mechanism) continue;
      endpoint.external_login = given.is("external");
      has_mechanism = endpoint.external_login || given.is("plain") || given.is("amqplain");
    } else if (!read_tls_parameter(given, endpoint)) {
      given.refuse(
          "is unknown; those known are heartbeat, connection_timeout, channel_max, frame_max, auth_mechanism, "
          "cacertfile, certfile, keyfile, verify and server_name_indication");
    }
  }
  if (first_mechanism && !has_mechanism) first_mechanism->refuse("must be plain or external");
}

std::string percent_decoded(std::string text, unsigned char lowest) {
  for (std::size_t at = 0; at + 2 < text.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = text.data() + at + 1;
    if (text[at] == '%' && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte >= lowest) {
      text.replace(at, 3, 1, static_cast<char>(byte));
    }
  }
  return text;
}

}  // namespace twolane::detail::amqp
