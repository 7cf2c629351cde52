#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "policy/classify.hpp"

namespace twolane::detail {

/// How an attempt went. It holds facts only; the `Plan` says what to do about them.
struct Result {
  enum class Kind {
    handled,
    /// A `DomainError`, whose rejection is the attempt's one follow-up.
    rejected,
    /// A `DomainError` of a subscription with `on_error(park)`.
    refused,
    /// Any other exception.
    failed,
    /// No retry can help: the body does not decode, the mapper threw, a follow-up can never be published.
    unprocessable,
    /// The broker did not confirm the publishes of an earlier result.
    unconfirmed,
    /// The bus requeues the delivery without an attempt.
    not_started,
    /// It has not started, and may be what killed the process.
    suspect,
  };

  Kind kind = Kind::handled;
  /// For `failed`.
  std::optional<Thrown> thrown = {};
  Classification classification = {};

  std::string exception_type = {};
  std::string exception_message = {};
  /// The code of the `DomainError`.
  std::string code = {};
  std::string note = {};
  /// As in `Report`.
  std::string thrown_at = {};
  std::string stack = {};
  /// As in `ThrowSite`.
  std::vector<std::uintptr_t> unnamed_stack = {};

  /// The handler asked for its stop token, so it may have thrown because of a stop.
  bool took_stop_token = false;
  /// The failure is known to be an outage, so retries continue even past a transient schedule that the user set.
  bool met_outage = false;
  /// One of the handler's events was published, or its outcome is stored, so a fault would mislead its sender.
  bool answered = false;

  /// True for a failure that an outage could explain.
  bool may_be_outage() const {
    return kind == Kind::failed && thrown->domain == nullptr && classification.category != Category::persistent;
  }

  static Result unprocessable(std::string exception_type, std::string exception_message, std::string note = {}) {
    return {.kind = Kind::unprocessable,
            .exception_type = std::move(exception_type),
            .exception_message = std::move(exception_message),
            .note = std::move(note)};
  }

  /// The result that replaces this one when one of its follow-ups or copies can never be published.
  Result unpublishable(const std::string& destination, const std::string& reason) const {
    std::string text = "cannot publish to " + destination + ": " + reason;
    if (!exception_type.empty()) text += "; after " + exception_type + ": " + exception_message;
    Result result = unprocessable("twolane::PublishError", std::move(text), note);
    result.code = code;
    return result;
  }
};

}  // namespace twolane::detail
