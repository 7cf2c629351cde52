#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>

#include <twolane/headers.hpp>
#include <twolane/json.hpp>

namespace twolane {

/// A larger body is refused when sent, and parked when received.
inline constexpr std::size_t max_body_size = std::size_t{16} << 20U;
/// A JSON body nested deeper is parked.
inline constexpr int max_json_depth = 128;

/// Specialise this for a type that you cannot edit. Give `topic`, and for a body that is not the type's nlohmann JSON:
///   static constexpr std::string_view content_type;
///   static std::string encode(const Message&);
///   static Message decode(std::string_view body);  // throws when the body is bad
template <class Message>
struct MessageTraits {};

/// What a sender may set. Whatever is left empty is inherited from the message being handled, or generated.
struct SendOptions {
  std::string correlation_id = {};
  std::string message_id = {};
  Headers headers = {};
  /// JSON text for the `message_context` header.
  std::string message_context = {};
  /// The message waits in the broker for this long, up to 49 days, before any queue gets it.
  std::chrono::milliseconds delay = {};
};

namespace detail {

enum class MessageKind { command, event, rejection };

/// An encoded message. The views are of static storage.
struct Payload {
  MessageKind kind;
  std::string_view topic;
  std::string_view content_type;
  std::string body;
};

inline constexpr std::string_view json_content_type = "application/json";

/// For code that needs the whole tree.
Json parse_body(std::string_view body);
/// Invalid UTF-8 is an error, except in a rejection, which must be published whatever its reason contains.
std::string dump_body(const Json& json, MessageKind kind);

template <class T>
concept HasTopic = requires { std::string_view(MessageTraits<T>::topic); } || requires { std::string_view(T::topic); };

template <class T>
concept HasCodec = requires(std::string_view body) { MessageTraits<T>::decode(body); } ||
                   requires(const T& message) { MessageTraits<T>::encode(message); };

template <class T>
constexpr std::string_view topic_of() {
  static_assert(HasTopic<T>,
                "twolane: a message needs `static constexpr std::string_view topic`, or a MessageTraits with one");
  if constexpr (requires { MessageTraits<T>::topic; }) {
    return MessageTraits<T>::topic;
  } else if constexpr (HasTopic<T>) {
    return T::topic;
  } else {
    return {};
  }
}

template <class T>
concept Encodes = shape_of<T> != Shape::other || WritesJson<T>;

template <class T>
concept Decodes = shape_of<T> != Shape::other || ReadsJson<T>;

template <class T>
Payload encode(const T& message, MessageKind kind) {
  if constexpr (requires { MessageTraits<T>::encode(message), MessageTraits<T>::content_type; }) {
    return {kind, topic_of<T>(), MessageTraits<T>::content_type, MessageTraits<T>::encode(message)};
  } else if constexpr (HasCodec<T>) {
    return {kind, topic_of<T>(), "application/octet-stream", MessageTraits<T>::encode(message)};
  } else if constexpr (Encodes<T>) {
    return {kind, topic_of<T>(), json_content_type,
            write_text(write_erased<T>, std::addressof(message), kind == MessageKind::rejection)};
  } else {
    static_assert(HasCodec<T>, "twolane: this message has no JSON conversions; add TWOLANE_JSON(Type, members...)");
    return {};
  }
}

template <class T>
T decode(std::string_view body) {
  if constexpr (HasCodec<T>) {
    return MessageTraits<T>::decode(body);
  } else {
    static_assert(Decodes<T>, "twolane: this message has no JSON conversions; add TWOLANE_JSON(Type, members...)");
    if constexpr (Decodes<T>) return read_new<T>(JsonDocument(body).root(), Dialect::plain);
  }
}

}  // namespace detail
}  // namespace twolane
