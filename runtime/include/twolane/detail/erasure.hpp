#pragma once

// Checks a subscribe call's arguments and erases their types, so that all the rest is compiled once, in the library.

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <variant>

#include <twolane/context.hpp>
#include <twolane/detail/erased.hpp>
#include <twolane/detail/order_key.hpp>
#include <twolane/events.hpp>
#include <twolane/fail_policy.hpp>
#include <twolane/middleware.hpp>
#include <twolane/subscription.hpp>

namespace twolane::detail {

/// What a subscription does with a `DomainError`.
enum class Refusal { unmapped, never_rejects, park, reject };

struct Subscription {
  MessageKind kind = MessageKind::event;
  std::string_view topic = {};
  const std::type_info* type = nullptr;
  Erased (*decode)(std::string_view body) = nullptr;
  /// Its `MessageTraits` decode it.
  bool has_codec = false;
  Erased handler = {};
  void (*handle)(void* handler, const void* message, Context& context) = nullptr;
  Refusal refusal = Refusal::unmapped;
  Erased mapper = {};
  Payload (*reject)(void* mapper, const void* message, const DomainError& error, std::string_view service) = nullptr;
  std::optional<FailPolicy> policy = {};
  Queue queue = {};
  std::optional<Concurrency> concurrency = {};
  std::optional<Timeout> timeout = {};
  AlsoAccepts also_accepts = {};
  /// From `identified_by`: the decoded message's key, as text.
  std::function<std::string(const void* message)> identity = {};
  /// From `ordered_by`: a hash of the decoded message's key.
  std::function<std::size_t(const void* message)> order_key = {};
};

class CompanionSource;

struct Middleware {
  Erased callable = {};
  void (*call)(void* callable, Context& context, Next next) = nullptr;
  /// Owned by `callable`. Null for most middleware.
  CompanionSource* companion_source = nullptr;
};

template <class T>
inline constexpr bool is_on_error = false;
template <class Mapper>
inline constexpr bool is_on_error<OnError<Mapper>> = true;

template <class T>
inline constexpr bool is_ordered_by = false;
template <class Key>
inline constexpr bool is_ordered_by<OrderedBy<Key>> = true;

template <class T>
inline constexpr bool is_identified_by = false;
template <class Key>
inline constexpr bool is_identified_by<IdentifiedBy<Key>> = true;

template <class T>
inline constexpr bool is_rejection = HasTopic<T> && requires(const T& event) {
  event.code;
  event.reason;
};
template <class T>
  requires HasTopic<T> && requires(const T& event) {
    event.code();
    event.reason();
  }
inline constexpr bool is_rejection<T> = true;
template <class... Events>
inline constexpr bool is_rejection<std::variant<Events...>> = (is_rejection<Events> && ...);

template <class T>
inline constexpr bool is_std_function = false;
template <class Signature>
inline constexpr bool is_std_function<std::function<Signature>> = true;

template <class Callable>
bool is_empty(const Callable& callable) {
  if constexpr (std::is_pointer_v<Callable> || std::is_member_pointer_v<Callable> || is_std_function<Callable>) {
    return !callable;
  } else {
    return false;
  }
}

template <class Event>
Payload encode_rejection(const Event& event) {
  return detail::encode(event, MessageKind::rejection);
}

template <class... Events>
Payload encode_rejection(const std::variant<Events...>& events) {
  return std::visit([](const auto& event) { return detail::encode_rejection(event); }, events);
}

template <class Message, class Mapper>
void set_mapper(Subscription& subscription, Mapper mapper) {
  if constexpr (std::is_same_v<Mapper, Park>) {
    subscription.refusal = Refusal::park;
  } else if constexpr (std::is_same_v<Mapper, GenericRejection>) {
    static_assert(Encodes<Message>,
                  "twolane: generic_rejection needs a message with JSON conversions; write a mapper instead");
    subscription.refusal = Refusal::reject;
    if constexpr (Encodes<Message>) {
      subscription.reject = [](void*, const void* message, const DomainError& error, std::string_view service) {
        return Payload{MessageKind::rejection, SuffixedTopic<Message, rejected_suffix>::value, json_content_type,
                       refusal_body(write_erased<Message>, message, {error.code(), error.reason(), service})};
      };
    }
  } else if constexpr (!std::is_invocable_v<Mapper&, const Message&, const DomainError&>) {
    static_assert(std::is_null_pointer_v<Mapper>,
                  "twolane: an on_error mapper takes (const Message&, const twolane::DomainError&)");
  } else {
    using Result = std::remove_cvref_t<std::invoke_result_t<Mapper&, const Message&, const DomainError&>>;
    static_assert(is_rejection<Result>,
                  "twolane: an on_error mapper must return an event with `topic`, `code` and `reason`, "
                  "or a std::variant of such events");
    if constexpr (is_rejection<Result>) {
      if (detail::is_empty(mapper)) return;
      subscription.refusal = Refusal::reject;
      subscription.mapper = Erased(new Mapper(std::move(mapper)));
      subscription.reject = [](void* stored, const void* message, const DomainError& error, std::string_view) {
        return detail::encode_rejection(
            std::invoke(*static_cast<Mapper*>(stored), *static_cast<const Message*>(message), error));
      };
    }
  }
}

template <class Message, class Key>
void set_identity(Subscription& subscription, Key key) {
  subscription.identity = [key = std::move(key)](const void* message) {
    const auto& value = std::invoke(key, *static_cast<const Message*>(message));
    using Value = std::remove_cvref_t<decltype(value)>;
    if constexpr (std::is_integral_v<Value>) {
      return std::to_string(value);
    } else {
      static_assert(std::is_constructible_v<std::string, const Value&>,
                    "twolane: identified_by takes a member or a function that gives a string or an integer");
      return std::string(value);
    }
  };
}

template <class Message, class Key>
void set_order_key(Subscription& subscription, Key key) {
  constexpr bool callable = std::is_invocable_v<const Key&, const Message&>;
  static_assert(callable, "twolane: ordered_by takes a member of the subscription's message, or a function of it");
  if constexpr (callable) {
    subscription.order_key = [key = std::move(key)](const void* message) {
      return detail::key_hash(std::invoke(key, *static_cast<const Message*>(message)));
    };
  }
}

template <class Message, class Option>
void set_option(Subscription& subscription, Option&& option) {
  using Plain = std::remove_cvref_t<Option>;
  if constexpr (is_on_error<Plain>) {
    detail::set_mapper<Message>(subscription, std::forward<Option>(option).mapper);
  } else if constexpr (std::is_same_v<Plain, NeverRejects>) {
    subscription.refusal = Refusal::never_rejects;
  } else if constexpr (std::is_same_v<Plain, FailPolicy>) {
    subscription.policy = std::forward<Option>(option);
  } else if constexpr (std::is_same_v<Plain, Queue>) {
    subscription.queue = std::forward<Option>(option);
  } else if constexpr (std::is_same_v<Plain, Concurrency>) {
    subscription.concurrency = option;
  } else if constexpr (std::is_same_v<Plain, Timeout>) {
    subscription.timeout = option;
  } else if constexpr (std::is_same_v<Plain, AlsoAccepts>) {
    subscription.also_accepts = std::forward<Option>(option);
  } else if constexpr (is_ordered_by<Plain>) {
    detail::set_order_key<Message>(subscription, std::forward<Option>(option).key);
  } else if constexpr (is_identified_by<Plain>) {
    detail::set_identity<Message>(subscription, std::forward<Option>(option).key);
  } else {
    static_assert(is_on_error<Plain>,
                  "twolane: after the handler come on_error(mapper) or never_rejects, a FailPolicy and a Queue, "
                  "Concurrency, Timeout, AlsoAccepts, ordered_by(key) and identified_by(key)");
  }
}

template <class Message, class Stored, class Handler>
void set_handler(Subscription& subscription, Handler&& handler) {
  constexpr bool takes_context = std::is_invocable_v<Stored&, const Message&, Context&>;
  constexpr bool callable = takes_context || std::is_invocable_v<Stored&, const Message&>;
  static_assert(callable, "twolane: a handler takes (const Message&) or (const Message&, twolane::Context&)");
  if constexpr (callable) {
    using Result = typename std::conditional_t<takes_context, std::invoke_result<Stored&, const Message&, Context&>,
                                               std::invoke_result<Stored&, const Message&>>::type;
    // Nobody would read the result, so a coroutine that never ran, or a failed future, would count as handled.
    static_assert(std::is_void_v<Result>,
                  "twolane: a handler must return void and fail by throwing; wait for a future with .get(), run a "
                  "coroutine with asio::co_spawn(executor, task, asio::use_future).get(), and throw on an error code");
    subscription.handler = Erased(new Stored(std::forward<Handler>(handler)));
    if (detail::is_empty(*static_cast<Stored*>(subscription.handler.get()))) return;
    subscription.handle = [](void* stored, const void* message, [[maybe_unused]] Context& context) {
      if constexpr (takes_context) {
        static_cast<void>(std::invoke(*static_cast<Stored*>(stored), *static_cast<const Message*>(message), context));
      } else {
        static_cast<void>(std::invoke(*static_cast<Stored*>(stored), *static_cast<const Message*>(message)));
      }
    };
  }
}

template <class Wanted, class... Options>
inline constexpr int count_of = (0 + ... + int{std::is_same_v<Wanted, std::remove_cvref_t<Options>>});

template <class Message>
Erased decode_erased(std::string_view body) {
  return Erased(new Message(detail::decode<Message>(body)));
}

template <class Message, class Handler, class... Options>
Subscription make_subscription(MessageKind kind, Handler&& handler, Options&&... options) {
  static_assert((count_of<NeverRejects, Options...> + ... + int{is_on_error<std::remove_cvref_t<Options>>}) <= 1,
                "twolane: a subscription takes one on_error or never_rejects");
  static_assert(count_of<FailPolicy, Options...> <= 1, "twolane: a subscription takes one FailPolicy");
  static_assert(count_of<Queue, Options...> <= 1, "twolane: a subscription takes one Queue");
  static_assert(count_of<Concurrency, Options...> <= 1, "twolane: a subscription takes one Concurrency");
  static_assert(count_of<Timeout, Options...> <= 1, "twolane: a subscription takes one Timeout");
  static_assert(count_of<AlsoAccepts, Options...> <= 1, "twolane: a subscription takes one AlsoAccepts");
  static_assert((0 + ... + int{is_ordered_by<std::remove_cvref_t<Options>>}) <= 1,
                "twolane: a subscription takes one ordered_by");
  static_assert((0 + ... + int{is_identified_by<std::remove_cvref_t<Options>>}) <= 1,
                "twolane: a subscription takes one identified_by");
  Subscription subscription{.kind = kind,
                            .topic = topic_of<Message>(),
                            .type = &typeid(Message),
                            .decode = decode_erased<Message>,
                            .has_codec = HasCodec<Message>};
  detail::set_handler<Message, std::decay_t<Handler>>(subscription, std::forward<Handler>(handler));
  (detail::set_option<Message>(subscription, std::forward<Options>(options)), ...);
  return subscription;
}

template <class Stored, class Callable>
Middleware make_middleware(Callable&& callable) {
  Middleware middleware;
  if constexpr (!std::is_invocable_v<Stored&, Context&, Next>) {
    static_assert(std::is_null_pointer_v<Stored>, "twolane: middleware takes (twolane::Context&, twolane::Next)");
  } else {
    static_assert(std::is_void_v<std::invoke_result_t<Stored&, Context&, Next>>,
                  "twolane: middleware must return void; finish its work before it returns, and throw to fail");
    middleware.callable = Erased(new Stored(std::forward<Callable>(callable)));
    if (detail::is_empty(*static_cast<Stored*>(middleware.callable.get()))) return middleware;
    middleware.call = [](void* stored, Context& context, Next next) {
      std::invoke(*static_cast<Stored*>(stored), context, next);
    };
    if constexpr (requires(Stored& stored) { stored.companion_source(); }) {
      middleware.companion_source = &static_cast<Stored*>(middleware.callable.get())->companion_source();
    }
  }
  return middleware;
}

}  // namespace twolane::detail
