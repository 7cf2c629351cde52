#pragma once

#include <chrono>
#include <exception>
#include <functional>
#include <optional>
#include <string_view>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include <twolane/errors.hpp>

namespace twolane {

enum class Category {
  transient,       ///< Retry soon.
  semi_transient,  ///< Retry much later.
  persistent,      ///< Do not retry.
};

/// "transient", "semi-transient" or "persistent", as in logs and headers.
std::string_view to_string(Category category) noexcept;

/// A finite schedule of retries. `{3, 2s}` is three retries, two seconds apart.
struct Retries {
  int count = 0;
  std::chrono::milliseconds wait = {};
  /// How many of the `count` retries come first and do not wait.
  int immediate = 0;
  /// Each wait is this many times the one before, up to `cap`.
  double factor = 1;
  std::chrono::milliseconds cap = longest_wait;

  /// The longest wait that the broker supports.
  static constexpr std::chrono::milliseconds longest_wait = std::chrono::hours(24 * 49);

  static Retries immediate_then_delayed(int immediate, int delayed, std::chrono::milliseconds wait);
  static Retries exponential(int count, std::chrono::milliseconds first_wait, std::chrono::milliseconds cap,
                             double factor = 2);
};

/// Returns an exception's category, or `std::nullopt` to defer to the next rule. One that throws is logged and skipped.
using Classifier = std::function<std::optional<Category>(const std::exception&)>;

/// Retry after a wait, or park.
struct Decision {
  std::optional<std::chrono::milliseconds> retry_after;

  static Decision retry(std::chrono::milliseconds wait = {}) { return {wait}; }
  static Decision park() { return {}; }
  bool operator==(const Decision&) const = default;
};

/// The argument of a `FailPolicy::decide` function.
struct Failure {
  std::exception_ptr exception;
  /// Counts every attempt, including the probes of an open circuit breaker.
  int attempt = 1;
  /// Earlier transient and semi-transient failures that used a retry. Those during an open breaker use none.
  int retries_spent = 0;
  Category category = Category::transient;
  /// The decision that the policy's rules and schedule give.
  Decision proposed = {};
  std::string_view topic = {};
  const void* decoded = nullptr;
  const std::type_info* decoded_type = &typeid(void);

  /// The message, or null when it is of another type, as it may be under the bus's default policy.
  template <class Message>
  const Message* message() const noexcept {
    return *decoded_type == typeid(Message) ? static_cast<const Message*>(decoded) : nullptr;
  }
};

/// Stops consuming while something that the handler depends on is down.
struct CircuitBreaker {
  /// It opens when this many different messages fail, transiently or semi-transiently, within `window` and with no
  /// success between.
  int threshold = 5;
  /// While open, it tries one message this often.
  std::chrono::milliseconds probe_interval = std::chrono::seconds(5);
  std::chrono::milliseconds window = std::chrono::minutes(5);
  /// After it has been open this long, failed probes use retries again, so that every message gets an outcome.
  std::chrono::milliseconds give_up_after = std::chrono::hours(2);
};

namespace detail {

/// A classifier, or a type and its category.
struct Rule {
  Classifier classifier = {};
  const std::type_info* type = nullptr;
  Category category = Category::transient;
  bool names_domain_error = false;
  bool (*matches)(const std::exception_ptr&) = nullptr;
  /// Pointers are caught by base class as objects are, which compares two rules' types with no object of either.
  std::exception_ptr (*null_pointer)() = nullptr;
  bool (*matches_pointer)(const std::exception_ptr&) = nullptr;
};

template <class Caught>
bool is_caught_as(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Caught&) {
    return true;
  } catch (...) {
    return false;
  }
}

template <class Exception>
Rule type_rule(Category category) {
  return {.type = &typeid(Exception),
          .category = category,
          .names_domain_error = std::is_base_of_v<DomainError, Exception>,
          .matches = is_caught_as<Exception>,
          .null_pointer = [] { return std::make_exception_ptr(static_cast<const Exception*>(nullptr)); },
          .matches_pointer = is_caught_as<const Exception*>};
}

struct PolicySettings {
  Category fallback = Category::transient;
  std::vector<Rule> rules;
  Retries transient{3, std::chrono::seconds(2)};
  Retries semi_transient{10, std::chrono::seconds(60)};
  /// In an outage the semi-transient schedule follows the transient one, unless the user set the transient one.
  bool outlasts_outages = true;
  std::function<Decision(const Failure&)> decide;
  std::optional<CircuitBreaker> breaker;
};

}  // namespace detail

/// What happens in the infrastructure lane. Rules are tried in the order written, like catch clauses.
class FailPolicy {
 public:
  /// From this attempt on, a `decide` function cannot retry what the schedule would park.
  static constexpr int max_decided_attempts = 1000;

  /// The default policy, which is `transient_by_default()`.
  FailPolicy();
  FailPolicy(const FailPolicy&);
  FailPolicy(FailPolicy&&) noexcept;
  FailPolicy& operator=(const FailPolicy&);
  FailPolicy& operator=(FailPolicy&&) noexcept;
  ~FailPolicy();

  static FailPolicy transient_by_default();
  static FailPolicy persistent_by_default();

  template <class Exception>
  FailPolicy& transient() & {
    return add(detail::type_rule<Exception>(Category::transient));
  }
  template <class Exception>
  FailPolicy& semi_transient() & {
    return add(detail::type_rule<Exception>(Category::semi_transient));
  }
  template <class Exception>
  FailPolicy& persistent() & {
    return add(detail::type_rule<Exception>(Category::persistent));
  }
  FailPolicy& classifier(Classifier classify) &;
  FailPolicy& transient_retries(Retries retries) &;
  FailPolicy& semi_transient_retries(Retries retries) &;
  /// Makes the final decision on each failure. If the function throws, the proposed decision applies.
  FailPolicy& decide(std::function<Decision(const Failure&)> function) &;
  FailPolicy& circuit_breaker(CircuitBreaker breaker = {}) &;

  // On a temporary these return by value, so that a reference to the result of a chain of calls does not dangle.
  template <class Exception>
  FailPolicy transient() && {
    return std::move(transient<Exception>());
  }
  template <class Exception>
  FailPolicy semi_transient() && {
    return std::move(semi_transient<Exception>());
  }
  template <class Exception>
  FailPolicy persistent() && {
    return std::move(persistent<Exception>());
  }
  FailPolicy classifier(Classifier classify) &&;
  FailPolicy transient_retries(Retries retries) &&;
  FailPolicy semi_transient_retries(Retries retries) &&;
  FailPolicy decide(std::function<Decision(const Failure&)> function) &&;
  FailPolicy circuit_breaker(CircuitBreaker breaker = {}) &&;

  const detail::PolicySettings& settings() const noexcept { return settings_; }

 private:
  FailPolicy& add(detail::Rule rule);

  detail::PolicySettings settings_;
};

}  // namespace twolane
