#pragma once

// The names of headers, exchanges and queues. They are stored in brokers, so none may change.

#include <string>
#include <string_view>

namespace twolane::detail {

namespace header {
inline constexpr const char* own_prefix = "twolane-";

inline constexpr const char* message_context = "message_context";
inline constexpr const char* traceparent = "traceparent";
inline constexpr const char* tracestate = "tracestate";
inline constexpr const char* baggage = "baggage";
inline constexpr const char* causation_id = "twolane-causation-id";
inline constexpr const char* request_id = "twolane-request-id";
/// The request's id again, on events only, so that a listener can bind to it without receiving commands.
inline constexpr const char* answers = "twolane-answers";
/// The queue of the instance that made the request, so that the other instances need not read the answer.
inline constexpr const char* answer_queue = "twolane-answer-queue";

inline constexpr const char* queue = "twolane-queue";
inline constexpr const char* exchange = "twolane-exchange";
inline constexpr const char* routing_key = "twolane-routing-key";
inline constexpr const char* attempts = "twolane-attempts";
inline constexpr const char* transient_retries = "twolane-transient-retries";
inline constexpr const char* semi_transient_retries = "twolane-semi-transient-retries";
inline constexpr const char* starts = "twolane-starts";
inline constexpr const char* same_failure = "twolane-same-failure";
inline constexpr const char* given_id = "twolane-given-id";
inline constexpr const char* failing_since = "twolane-failing-since";
inline constexpr const char* replays = "twolane-replays";

/// In the held queue and the lock queue of an ordered queue.
inline constexpr const char* sequence = "twolane-sequence";
inline constexpr const char* due = "twolane-due";
inline constexpr const char* fence = "twolane-fence";

/// On a message that waits in the delay queues.
inline constexpr const char* delay_prefix = "twolane-delay-";
inline constexpr const char* delay_queue = "twolane-delay-queue";
inline constexpr const char* delay_command = "twolane-delay-command";
inline constexpr const char* delay_event = "twolane-delay-event";

inline constexpr const char* category = "twolane-category";
inline constexpr const char* exception_type = "twolane-exception-type";
inline constexpr const char* exception_message = "twolane-exception-message";
inline constexpr const char* failed_at = "twolane-failed-at";
inline constexpr const char* note = "twolane-note";
inline constexpr const char* thrown_at = "twolane-thrown-at";
inline constexpr const char* stack = "twolane-stack";
inline constexpr const char* likely_business_rule = "twolane-likely-business-rule";
inline constexpr const char* cut_headers = "twolane-cut-headers";
/// Followed by `user-id`, `expiration`, `cc` or `message-id`: what a copy must not carry as it was.
inline constexpr const char* original_prefix = "twolane-original-";

inline constexpr const char* delivery_count = "x-delivery-count";
inline constexpr const char* acquired_count = "x-acquired-count";
}  // namespace header

namespace consumer_argument {
inline constexpr const char* service = "twolane-service";
inline constexpr const char* commands = "twolane-commands";
}  // namespace consumer_argument

/// Each throws `ConfigurationError`, naming the fault.
void check_topic(std::string_view topic);
/// It must also leave room for `_rejected` and `_faulted`.
void check_subscribed_topic(std::string_view topic);
void check_service(std::string_view service);
void check_queue_name(std::string_view name);

std::string exchange_of(std::string_view topic);
std::string work_queue_name(std::string_view service, std::string_view topic);
std::string held_queue_name(std::string_view work_queue);
std::string lock_queue_name(std::string_view work_queue);
std::string error_queue_name(std::string_view service);
std::string suspect_queue_name(std::string_view service);
std::string answer_queue_name(std::string_view service, std::string_view instance);

}  // namespace twolane::detail
