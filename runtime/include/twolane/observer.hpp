#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <twolane/fail_policy.hpp>

namespace twolane {

enum class Lane { domain, infrastructure };

enum class Outcome {
  handled,
  rejected,
  retried,
  parked,
  /// Back in its queue with no retry spent: the breaker is open, the bus is stopping, or the connection was lost.
  requeued,
};

enum class Level { info, warning, error };

std::string_view to_string(Lane lane) noexcept;
std::string_view to_string(Outcome outcome) noexcept;
std::string_view to_string(Level level) noexcept;

/// How one attempt ended. The text is as the sender and the exception gave it: `log_line` makes it safe to print.
struct Report {
  std::string service = {};
  std::string topic = {};
  std::string message_id = {};
  std::string correlation_id = {};
  int attempt = 1;
  Outcome outcome = Outcome::handled;
  std::chrono::nanoseconds handler_time = {};
  /// Empty when the message was handled.
  std::optional<Lane> lane = {};
  std::optional<Category> category = {};
  std::chrono::milliseconds retry_after = {};
  std::string exception_type = {};
  std::string exception_message = {};
  /// The code of the `DomainError`.
  std::string code = {};
  /// No queue was bound for the rejection.
  bool unheard = false;
  /// What else a reader needs, such as the missing mapper.
  std::string note = {};
  /// Where the exception was thrown: `file:line`, or a function and an address in a binary with no line numbers.
  std::string thrown_at = {};
  /// The stack at the throw, innermost first, one frame on each line. Empty for a `DomainError`.
  std::string stack = {};
  /// It was parked after failing in the same way, at the same place, on every attempt, while other messages succeeded.
  /// The throw is most likely a business rule, and should be a `DomainError`.
  bool likely_business_rule = false;
};

/// News that is not the end of an attempt: a lost connection, an open breaker, a rule that can never match.
struct Notice {
  Level level = Level::info;
  std::string service = {};
  std::string text = {};
};

/// Hears all that a bus has to say. A bus calls it from one thread of its own, in order, and never from an I/O thread.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Called when the broker has confirmed what follows from the attempt.
  virtual void on_report(const Report& /*report*/) {}
  virtual void on_notice(const Notice& /*notice*/) {}
  /// Called after each run of reports and notices, for an observer that buffers what it writes.
  virtual void flush() {}
  /// Say no when only failures matter, and the bus does not build the other reports.
  virtual bool wants_successes() const { return true; }
};

/// One line of `key=value` pairs, with no line break or control character.
std::string log_line(const Report& report);
std::string log_line(const Notice& notice);

/// Gives `write` one line for each failure and notice.
std::shared_ptr<Observer> log_to(std::function<void(Level, std::string_view line)> write);
/// The default observer.
std::shared_ptr<Observer> log_to_stderr();
/// Tells each of several observers.
std::shared_ptr<Observer> all_of(std::vector<std::shared_ptr<Observer>> observers);

}  // namespace twolane
