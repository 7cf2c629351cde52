#pragma once

#include <optional>
#include <string>

#include "invocation.hpp"
#include "message_json.hpp"
#include "transport/amqp/settings.hpp"

namespace twolane::tool {

/// Reads RabbitMQ's management API, for the vhost of the invocation's URL.
class Management {
 public:
  /// Throws `ConfigurationError`.
  explicit Management(const Invocation& invocation);

  const std::string& vhost() const { return broker_.vhost; }
  /// The list at `/api/<resource>/<vhost>`. Throws `Failure`.
  Json list(const std::string& resource) const;
  /// The same, or nothing when this login may not see it.
  std::optional<Json> list_if_allowed(const std::string& resource) const;

 private:
  detail::amqp::Endpoint broker_;
  /// With no login and no final slash.
  std::string base_;
  std::string user_;
  std::string password_;
};

}  // namespace twolane::tool
