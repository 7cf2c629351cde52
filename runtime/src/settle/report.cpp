#include "settle/report.hpp"

#include "handle/throw_site.hpp"

namespace twolane::detail {
namespace {

/// `take` copies or moves one of the attempt's texts.
template <class AnyAttempt, class Take>
Report make_report(AnyAttempt& attempt, const Plan& plan, Take take) {
  auto& result = attempt.result;
  auto& properties = attempt.input.message.properties;
  Report report{.service = attempt.parts.options.service,
                .topic = std::string(attempt.topic()),
                .message_id = take(properties.message_id),
                .correlation_id = take(properties.correlation_id),
                .attempt = attempt.number(),
                .outcome = plan.outcome.value_or(Outcome::requeued),
                .handler_time = attempt.handler_time,
                .lane = plan.lane,
                .category = plan.category,
                .retry_after = plan.wait,
                .exception_type = take(result.exception_type),
                .exception_message = take(result.exception_message),
                .code = take(result.code),
                .note = take(result.note),
                .thrown_at = take(result.thrown_at),
                .stack = take(result.stack),
                .likely_business_rule = plan.likely_business_rule};
  if (!plan.note.empty()) report.note.append(report.note.empty() ? "" : "; ").append(plan.note);
  const bool shows_stack = report.outcome == Outcome::parked || attempt.parts.options.tracer;
  if (shows_stack && !result.unnamed_stack.empty()) report.stack = stack_text(result.unnamed_stack);
  return report;
}

}  // namespace

Report report_of(const Attempt& attempt, const Plan& plan) {
  return make_report(attempt, plan, [](const std::string& text) { return text; });
}

Report last_report_of(Attempt& attempt, const Plan& plan) {
  return make_report(attempt, plan, [](std::string& text) { return std::move(text); });
}

}  // namespace twolane::detail
