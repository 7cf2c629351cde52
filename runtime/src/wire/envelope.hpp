#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <twolane/headers.hpp>

namespace twolane::detail {

/// AMQP's limit on names, ids and header keys.
inline constexpr std::size_t max_short_string = 255;
/// Tables and arrays within one header.
inline constexpr int max_header_depth = 32;

/// AMQP's basic properties. Empty means absent. All that we publish is persistent.
struct Properties {
  std::string content_type = {};
  std::string content_encoding = {};
  std::string message_id = {};
  std::string correlation_id = {};
  std::string reply_to = {};
  std::string expiration = {};
  std::string type = {};
  std::string user_id = {};
  std::string app_id = {};
  std::optional<std::uint8_t> priority = {};
  std::optional<std::uint64_t> timestamp = {};
};

/// A message as it is on the wire. With no exchange, the routing key names a queue.
struct Envelope {
  std::string exchange = {};
  std::string routing_key = {};
  Properties properties = {};
  Headers headers = {};
  std::string body = {};
  /// Headers that arrived nested too deeply to be kept.
  std::vector<std::string> cut_headers = {};
  /// For a new message: how long it is to wait. `publication_of` acts on it.
  std::chrono::milliseconds delay = {};
};

}  // namespace twolane::detail
