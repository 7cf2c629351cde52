#pragma once

// What the subject receives and publishes.

#include <algorithm>
#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include <twolane/twolane.hpp>

namespace subject {

/// Tests share a broker, so each has its own first word in every topic. A topic is a constant view; the letters that
/// it views are filled in at start-up.
inline constexpr std::size_t scope_size = 9;
using TopicLetters = std::array<char, 32>;

template <class Message>
inline TopicLetters letters{};

template <class Message>
constexpr std::string_view scoped(std::string_view suffix) {
  return {letters<Message>.data(), scope_size + suffix.size()};
}

template <class... Messages>
void set_scope(std::string_view scope) {
  if (scope.size() != scope_size) throw std::invalid_argument("the scope must have nine letters");
  (std::ranges::copy(std::string(scope).append(Messages::suffix), letters<Messages>.begin()), ...);
}

/// Tells the handler what to do.
struct Job {
  static constexpr std::string_view suffix = ".job";
  static constexpr std::string_view topic = scoped<Job>(suffix);
  std::string id;
  /// See `act` in subject.cpp. With none, the job succeeds.
  std::optional<std::string> act;
  /// The handler first waits until a file of this name exists, and then for `ms`.
  std::optional<std::string> gate;
  std::optional<int> ms;
  /// Comes back in `Done`, or in the exception, `repeat` times over.
  std::optional<std::string> text;
  std::optional<int> repeat;
  /// For a service with the setting `ordered`.
  std::optional<std::string> key;
};
TWOLANE_JSON(Job, id, act, gate, ms, text, repeat, key)

struct Done {
  static constexpr std::string_view suffix = ".out.done";
  static constexpr std::string_view topic = scoped<Done>(suffix);
  std::string id;
  std::string text;
};
TWOLANE_JSON(Done, id, text)

struct Refused {
  static constexpr std::string_view suffix = ".out.refused";
  static constexpr std::string_view topic = scoped<Refused>(suffix);
  std::string id;
  std::string code;
  std::string reason;
};
TWOLANE_JSON(Refused, id, code, reason)

/// On an exchange of its own, which a test can forbid.
struct Audited {
  static constexpr std::string_view suffix = ".vault.audited";
  static constexpr std::string_view topic = scoped<Audited>(suffix);
  std::string id;
};
TWOLANE_JSON(Audited, id)

struct Reserve {
  static constexpr std::string_view suffix = ".reserve";
  static constexpr std::string_view topic = scoped<Reserve>(suffix);
  std::string order_id;
  int unit_count = 1;
};
TWOLANE_DSHOP_JSON(Reserve, order_id, unit_count)

struct Reserved {
  static constexpr std::string_view suffix = ".out.reserved";
  static constexpr std::string_view topic = scoped<Reserved>(suffix);
  std::string order_id;
  int unit_count = 1;
};
TWOLANE_DSHOP_JSON(Reserved, order_id, unit_count)

}  // namespace subject
