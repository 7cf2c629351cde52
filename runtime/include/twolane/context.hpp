#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include <twolane/detail/erased.hpp>
#include <twolane/headers.hpp>
#include <twolane/message.hpp>

namespace twolane {

class Context;

namespace detail {
struct Attempt;
Attempt& attempt_of(Context& context) noexcept;
}  // namespace detail

/// A view of a message that is published if the attempt succeeds. It is valid until that message is discarded.
struct FollowUp {
  std::string_view topic;
  std::string_view message_id;
  std::string_view body;
  bool is_command;
  Headers& headers;
};

/// One attempt at one message. It is valid until the handler and the middleware around it have returned.
class Context {
 public:
  explicit Context(detail::Attempt& attempt) noexcept : attempt_(attempt) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Sent when the handler returns, and discarded if it throws. If the command is unroutable, the input is parked.
  template <class Command>
  void send(const Command& command, const SendOptions& options = {}) {
    follow_up(detail::encode(command, detail::MessageKind::command), options);
  }

  /// Published when the handler returns, and discarded if it throws.
  template <class Event>
  void publish(const Event& event, const SendOptions& options = {}) {
    follow_up(detail::encode(event, detail::MessageKind::event), options);
  }

  /// What has been sent and published so far, in order.
  std::vector<FollowUp> follow_ups();
  /// Headers for every follow-up of this attempt, including a rejection or fault. A message's own header wins.
  Headers& outgoing_headers() noexcept;

  /// Keeps a value until the attempt ends, in place of any earlier one of its type.
  template <class T>
  std::decay_t<T>& set(T&& value) {
    using Value = std::decay_t<T>;
    return *static_cast<Value*>(store(typeid(Value), detail::Erased(new Value(std::forward<T>(value)))));
  }

  /// Throws `InvariantError` when no value of this type was set.
  template <class T>
  T& get() const {
    return *static_cast<T*>(required(typeid(T)));
  }

  /// Null when no value of this type was set.
  template <class T>
  T* find() const noexcept {
    return static_cast<T*>(stored(typeid(T)));
  }

  /// The decoded message; null when it is of another type.
  template <class Message>
  const Message* message() const noexcept {
    return static_cast<const Message*>(decoded(typeid(Message)));
  }

  std::string_view topic() const noexcept;
  const std::string& queue() const noexcept;
  const std::string& message_id() const noexcept;
  const std::string& correlation_id() const noexcept;
  /// The id of the message whose handler sent this one; empty when no handler did.
  std::string_view causation_id() const noexcept;
  /// The `message_context` header as it arrived; empty when absent.
  std::string_view message_context() const noexcept;
  const Headers& headers() const noexcept;
  /// The number of this attempt, counting from 1.
  int attempt() const noexcept;
  /// True when the message is redelivered, retried or replayed, so its work may have been done before.
  bool maybe_duplicate() const noexcept;
  /// Signalled by `Bus::stop`, and by the subscription's `Timeout`. If a handler asks for this token and then throws
  /// during a stop, its message is requeued without using a retry.
  std::stop_token stop_token() const noexcept;

 private:
  friend detail::Attempt& detail::attempt_of(Context& context) noexcept;

  void follow_up(detail::Payload payload, const SendOptions& options);
  void* store(const std::type_info& type, detail::Erased value);
  void* stored(const std::type_info& type) const noexcept;
  void* required(const std::type_info& type) const;
  const void* decoded(const std::type_info& type) const noexcept;

  detail::Attempt& attempt_;
};

}  // namespace twolane
