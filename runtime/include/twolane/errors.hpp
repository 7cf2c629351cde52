#pragma once

#include <source_location>
#include <stdexcept>
#include <string>
#include <utility>

namespace twolane {

/// A business rule refused the message. The subscription's mapper turns this into a rejection, with no retry.
class DomainError : public std::runtime_error {
 public:
  DomainError(std::string code, std::string reason, std::source_location where = std::source_location::current())
      : std::runtime_error(reason), code_(std::move(code)), reason_(std::move(reason)), where_(where) {}

  const std::string& code() const noexcept { return code_; }
  const std::string& reason() const noexcept { return reason_; }
  /// Where it was constructed.
  const std::source_location& where() const noexcept { return where_; }

 private:
  std::string code_;
  std::string reason_;
  std::source_location where_;
};

/// Something the handler depends on failed. Transient unless a rule says otherwise.
class InfrastructureError : public std::runtime_error {
 public:
  explicit InfrastructureError(const std::string& what, std::source_location where = std::source_location::current())
      : std::runtime_error(what), where_(where) {}
  explicit InfrastructureError(const char* what, std::source_location where = std::source_location::current())
      : std::runtime_error(what), where_(where) {}

  /// Where it was constructed.
  const std::source_location& where() const noexcept { return where_; }

 private:
  std::source_location where_;
};

/// A bug. Persistent unless a rule says otherwise.
class InvariantError : public std::logic_error {
 public:
  explicit InvariantError(const std::string& what, std::source_location where = std::source_location::current())
      : std::logic_error(what), where_(where) {}
  explicit InvariantError(const char* what, std::source_location where = std::source_location::current())
      : std::logic_error(what), where_(where) {}

  /// Where it was constructed.
  const std::source_location& where() const noexcept { return where_; }

 private:
  std::source_location where_;
};

/// The bus was given something it cannot use: a bad URL, a malformed topic, a second subscription to a topic.
class ConfigurationError : public InvariantError {
 public:
  using InvariantError::InvariantError;
};

/// The broker cannot be reached, or refuses the login, the vhost or a declaration.
class ConnectionError : public InfrastructureError {
 public:
  using InfrastructureError::InfrastructureError;
};

/// The broker did not confirm a message given to `Bus::send` or `Bus::publish`.
class PublishError : public InfrastructureError {
 public:
  enum class Cause {
    unroutable,   ///< No queue takes the command.
    refused,      ///< It can never be published: too large, or forbidden.
    unconfirmed,  ///< Time ran out or the bus stopped. The broker may or may not have it.
  };

  PublishError(Cause cause, const std::string& what) : InfrastructureError(what), cause_(cause) {}

  Cause cause() const noexcept { return cause_; }

 private:
  Cause cause_;
};

/// A body does not decode, or a message does not encode. The text names the field or byte at fault.
class CodecError : public InvariantError {
 public:
  explicit CodecError(const std::string& problem, const std::string& field = {})
      : InvariantError(field.empty() ? problem : "field '" + field + "': " + problem),
        problem_(problem),
        field_(field) {}

  const std::string& problem() const noexcept { return problem_; }
  /// A path such as `items[2].quantity`; empty when the whole body is at fault.
  const std::string& field() const noexcept { return field_; }

 private:
  std::string problem_;
  std::string field_;
};

}  // namespace twolane
