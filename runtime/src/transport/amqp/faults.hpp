#pragma once

#include <stdexcept>
#include <string>

namespace twolane::detail::amqp {

/// The connection is gone, or could not be made.
class LinkError : public std::runtime_error {
 public:
  explicit LinkError(const std::string& what, bool refusal = false) : std::runtime_error(what), refusal_(refusal) {}

  /// The peer refused the connection or failed verification, so waiting for it to start will not help.
  bool refusal() const noexcept { return refusal_; }

 private:
  bool refusal_;
};

/// The broker lacks something, and asking again will not help.
class UnsupportedError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The broker closed one channel. The connection stays open.
class ChannelError : public std::runtime_error {
 public:
  ChannelError(int code, const std::string& what) : std::runtime_error(what), code_(code) {}

  int code() const noexcept { return code_; }

 private:
  int code_;
};

}  // namespace twolane::detail::amqp
