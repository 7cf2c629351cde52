#include "settle/report.hpp"

namespace twolane::detail {

Report report_of(const Attempt& attempt, const Plan& plan) {
  const Result& result = attempt.result;
  const Properties& properties = attempt.input.message.properties;
  return {.service = attempt.parts.options.service,
          .topic = std::string(attempt.topic()),
          .message_id = properties.message_id,
          .correlation_id = properties.correlation_id,
          .attempt = attempt.number(),
          .outcome = plan.outcome.value_or(Outcome::requeued),
          .handler_time = attempt.handler_time,
          .lane = plan.lane,
          .category = plan.category,
          .retry_after = plan.wait,
          .exception_type = result.exception_type,
          .exception_message = result.exception_message,
          .code = result.code,
          .note = result.note + (result.note.empty() || plan.note.empty() ? "" : "; ") + plan.note,
          .thrown_at = result.thrown_at,
          .stack = result.stack,
          .likely_business_rule = plan.likely_business_rule};
}

}  // namespace twolane::detail
