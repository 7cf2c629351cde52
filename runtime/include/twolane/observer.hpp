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
  /// Requeued without using a retry: the breaker is open, the bus is stopping, or the connection was lost.
  requeued,
};

enum class Level { info, warning, error };

std::string_view to_string(Lane lane) noexcept;
std::string_view to_string(Outcome outcome) noexcept;
std::string_view to_string(Level level) noexcept;

/// How one attempt ended. Text from the sender or the exception is not escaped; `log_line` makes it safe to print.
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
  /// Further explanation, such as a missing mapper.
  std::string note = {};
  /// Where the exception was thrown: `file:line`, or a function and an address in a binary with no line numbers.
  std::string thrown_at = {};
  /// The stack at the throw, innermost first, one frame on each line. Empty for a `DomainError`. A plain
  /// `InfrastructureError` or `InvariantError` has it only if the message is parked or the bus has a tracer.
  std::string stack = {};
  /// It was parked after failing in the same way, at the same place, on every attempt, while other messages succeeded.
  /// The throw is most likely a business rule, and should be a `DomainError`.
  bool likely_business_rule = false;
};

/// Something other than the end of an attempt: a lost connection, an open breaker, a rule that can never match.
struct Notice {
  Level level = Level::info;
  std::string service = {};
  std::string text = {};
};

/// Receives a bus's reports and notices. A bus calls it in order, from one thread, which is never an I/O thread.
class Observer {
 public:
  virtual ~Observer() = default;
  /// Called when the broker has confirmed the attempt's follow-ups, or its retried or parked copy.
  virtual void on_report(const Report& /*report*/) {}
  virtual void on_notice(const Notice& /*notice*/) {}
  /// Called after each batch of reports and notices, for an observer that buffers what it writes.
  virtual void flush() {}
  /// Return false if only failures matter. The bus then builds no reports for successes.
  virtual bool wants_successes() const { return true; }
};

/// One line of `key=value` pairs, with no line break or control character.
std::string log_line(const Report& report);
std::string log_line(const Notice& notice);

/// Gives `write` one line for each failure and notice.
std::shared_ptr<Observer> log_to(std::function<void(Level, std::string_view line)> write);
/// The default observer.
std::shared_ptr<Observer> log_to_stderr();
/// An observer that forwards every call to each of `observers`.
std::shared_ptr<Observer> all_of(std::vector<std::shared_ptr<Observer>> observers);

}  // namespace twolane
