#pragma once

// How a message waits in the broker, for a retry or because it was sent with a delay.
//
// A broker expires only the message at a queue's head, so each queue has one fixed wait, its level. A service has at
// most one queue for each of 35 levels, and a message passes through those that add up to its wait. Headers say which.

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wire/envelope.hpp"

namespace twolane::detail {

struct DelayRoute {
  std::string service;
  std::chrono::milliseconds wait;
  enum class Kind { retry, command, event } kind;
  /// Where it goes afterwards: for a retry its work queue, and otherwise its topic.
  std::string target;
};

/// Every level, longest first: 1, 2, 3 and 6 times each power of ten, from 10 ms on.
const std::vector<std::chrono::milliseconds>& delay_levels();
/// Longest first, and none twice, since the broker drops a message that expires twice in one queue. Their sum is at
/// least `wait`, and more by under 10 ms or 0.5%.
std::vector<std::chrono::milliseconds> levels_for(std::chrono::milliseconds wait);

/// The names of a service's delay queues and exchanges. They are stored in brokers, so none may change.
struct DelayNames {
  explicit DelayNames(std::string_view service) : entry(std::string(service) + "/delay") {}

  /// The exchange that a message is published to.
  std::string entry;
  /// A level's queue, and the exchange to which that passes its messages on.
  std::string level(std::chrono::milliseconds wait) const { return entry + '/' + std::to_string(wait.count()) + "ms"; }
  /// The exchange after the last level. It gives a retry to its work queue, and all else to `due`.
  std::string done() const { return entry + "/done"; }
  /// A queue, and its exchange. A running instance publishes what arrives here, and so detects unroutable commands.
  std::string due() const { return entry + "/due"; }
  /// The exchange by which the broker sends a message on by itself when no instance does.
  std::string out() const { return entry + "/out"; }
  /// The queue through which the broker forwards a command. An unroutable command stays in it and blocks the rest, so
  /// each topic has its own.
  std::string sending(const std::string& topic) const;
  /// The exchange for what `out` cannot route. It leads to the error queue.
  std::string stray() const { return entry + "/stray"; }
  /// A queue that drops all it gets. Without it the broker would keep an event that has no subscriber for ever.
  std::string unheard() const { return entry + "/unheard"; }
  /// Two exchanges, with a binding from the first to the second for each delay queue that has been declared.
  std::string asking() const { return entry + "/asking"; }
  std::string declared() const { return entry + "/declared"; }
};

/// How long a message stays in `due` for an instance to take it.
inline constexpr std::chrono::milliseconds time_to_relay{300};

/// The header that names the level after `level`, or with none the first. Its value is `level_text` of that level.
std::string next_level_header(std::optional<std::chrono::milliseconds> level);
/// With none: there is no further level.
std::string level_text(std::optional<std::chrono::milliseconds> level);

/// The header that names the route's target.
const char* target_header(DelayRoute::Kind kind);

/// Addresses the message to its first level. It keeps its routing key.
void enter_delay(Envelope& message, const DelayRoute& route);

}  // namespace twolane::detail
