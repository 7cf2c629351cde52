#include "client.hpp"

#include <twolane/errors.hpp>

#include "codec/text.hpp"
#include "transport/amqp/amqp_transport.hpp"
#include "transport/amqp/fields.hpp"

namespace twolane::tool {

amqp::Settings settings_for(const Invocation& invocation) {
  if (invocation.url.starts_with("memory://")) {
    throw ConfigurationError("memory:// lives inside one process; the tool needs an amqp:// or amqps:// URL");
  }
  // The library would name these by their `BusOptions`, which an operator does not have.
  const TlsOptions& tls = invocation.tls;
  const amqp::Endpoint endpoint = amqp::parse_url(invocation.url, false);
  if (!tls.key_file.empty() && tls.certificate_file.empty() && endpoint.tls_files.certificate_file.empty()) {
    throw ConfigurationError("--key-file needs --cert-file");
  }
  if (!endpoint.tls && !(tls.ca_file.empty() && tls.certificate_file.empty())) {
    throw ConfigurationError("--ca-file and --cert-file need an amqps:// URL; an amqp:// one is not encrypted");
  }
  // An operator would rather hear at once that the broker is down.
  return amqp::settings_from({.url = invocation.url,
                              .service = "twolane tool",
                              .tls = invocation.tls,
                              .heartbeat = std::chrono::seconds(30),
                              .connect_timeout = {}});
}

Client::Client(const Invocation& invocation, std::string_view role)
    : settings_(settings_for(invocation)), connection_(dial(role)) {}

Client::~Client() {
  // Under an alarm the broker would not read `connection.close`.
  if (connection_.blocked()) return;
  try {
    connection_.close();
  } catch (const amqp::LinkError&) {  // NOLINT(bugprone-empty-catch): the broker frees the same for a lost link.
  }
}

std::string Client::place() const {
  const amqp::Endpoint& endpoint = settings_.endpoints.front();
  return "vhost " + detail::quote(endpoint.vhost) + " of " + endpoint.display();
}

void Client::declare_exclusive_queue(const std::string& name, const Headers& arguments) {
  const amqp::Channel channel = connection_.open_channel();
  amqp::FieldWriter writer;
  connection_.call(channel, AMQP_QUEUE_DECLARE_METHOD,
                   amqp_queue_declare_t{0, amqp::bytes_of(name), 0, 0, 1, 0, 0, writer.table(arguments)});
  connection_.close_channel(channel);
}

std::shared_ptr<detail::Transport> Client::connect_publisher() const {
  // What goes wrong comes back in each publication's result.
  auto publisher = amqp::make_transport(settings_, [](Level, const std::string&) {});
  publisher->connect({});
  return publisher;
}

amqp::State Client::dial(std::string_view role) {
  try {
    return amqp::dial(settings_.endpoints.front(), settings_, role, interrupter_);
  } catch (const amqp::LinkError& error) {
    throw Failure(error.what());
  }
}

}  // namespace twolane::tool
