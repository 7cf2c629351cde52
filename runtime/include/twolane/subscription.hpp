#pragma once

// What may follow the handler in a subscribe call.

#include <chrono>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace twolane {

template <class Mapper>
struct OnError {
  Mapper mapper;
};

/// `mapper(const Message&, const DomainError&)` returns the rejection: an event with `code` and `reason`, or a variant
/// of such events. `generic_rejection` and `park` may stand in for it.
template <class Mapper>
OnError<std::decay_t<Mapper>> on_error(Mapper&& mapper) {
  return {std::forward<Mapper>(mapper)};
}

struct GenericRejection {};
/// `on_error(generic_rejection)` publishes `Rejected<Message>` on `<topic>_rejected`.
inline constexpr GenericRejection generic_rejection{};

struct Park {};
/// `on_error(park)` parks the message on a `DomainError`. Use it for an event whose rejection nobody awaits.
inline constexpr Park park{};

struct NeverRejects {};
/// Says that no business rule can refuse this message, so that it needs no mapper.
inline constexpr NeverRejects never_rejects{};

enum class QueueType { quorum, classic };

/// Chooses the subscription's queue, or takes over one that exists. Subscriptions that name one queue share it.
struct Queue {
  /// `<service>/<topic>` when empty.
  std::string name = {};
  QueueType type = QueueType::quorum;
  /// When false the queue must exist, and is used with whatever type and arguments it has.
  bool declare = true;
};

/// How many of the bus's workers may run this subscription's handler at once.
struct Concurrency {
  int limit = 1;
};

/// Signals the attempt's stop token after this long. It does not interrupt a handler that ignores the token.
struct Timeout {
  std::chrono::milliseconds duration = {};
};

/// Further topics whose messages go to this handler, such as a topic's earlier name. The queue is bound to each.
/// `"#"` accepts whatever reaches the queue, and binds nothing.
struct AlsoAccepts {
  AlsoAccepts() = default;
  AlsoAccepts(std::initializer_list<std::string_view> names) : topics(names.begin(), names.end()) {}

  std::vector<std::string> topics;
};

template <class Key>
struct OrderedBy {
  Key key;
};

/// Messages with one key never run at once and never overtake each other, also across the subscriptions that share a
/// `Queue`. `key` is a pointer to a member, or a function of the message.
template <class Key>
OrderedBy<std::decay_t<Key>> ordered_by(Key&& key) {
  return {std::forward<Key>(key)};
}

template <class Key>
struct IdentifiedBy {
  Key key;
};

/// Makes the transactions middleware detect duplicates by this key instead of the message id. `key` is a pointer to a
/// member, or a function of the message. It gives a string or an integer.
template <class Key>
IdentifiedBy<std::decay_t<Key>> identified_by(Key&& key) {
  return {std::forward<Key>(key)};
}

}  // namespace twolane
