#include <twolane/otel.hpp>

#include <map>

#include <opentelemetry/baggage/propagation/baggage_propagator.h>
#include <opentelemetry/context/runtime_context.h>
#include <opentelemetry/trace/context.h>
#include <opentelemetry/trace/propagation/http_trace_context.h>
#include <opentelemetry/trace/provider.h>

#include <twolane/context.hpp>
#include <twolane/observer.hpp>

#include "codec/text.hpp"
#include "wire/names.hpp"

namespace twolane {
namespace {

namespace nostd = opentelemetry::nostd;
namespace trace = opentelemetry::trace;
using opentelemetry::context::RuntimeContext;
using TraceContext = opentelemetry::context::Context;

/// OTLP is protobuf, where one string that is not UTF-8 costs the whole batch of spans.
std::string exportable(std::string_view text) { return detail::clipped(text, 4096); }

class HeaderCarrier final : public opentelemetry::context::propagation::TextMapCarrier {
 public:
  explicit HeaderCarrier(const Headers& headers) : read_(headers) {}

  nostd::string_view Get(nostd::string_view key) const noexcept override {
    const std::string_view text = header_text(read_, {key.data(), key.size()}).value_or("");
    return {text.data(), text.size()};
  }

  void Set(nostd::string_view key, nostd::string_view value) noexcept override {
    written[std::string(key.data(), key.size())] = std::string_view(value.data(), value.size());
  }

  Headers written;

 private:
  const Headers& read_;
};

/// Active on its thread for as long as it lives.
class AttemptSpan final : public Tracer::Span {
 public:
  AttemptSpan(nostd::shared_ptr<trace::Span> span, TraceContext sender)
      : span_(std::move(span)), active_(RuntimeContext::Attach(trace::SetSpan(sender, span_))) {}

  void end(const Report& report) noexcept override {
    if (span_->IsRecording()) describe(report);
    span_->End();
  }

 private:
  void describe(const Report& report) {
    span_->SetAttribute("twolane.outcome", std::string(to_string(report.outcome)));
    if (!report.lane) return;
    const std::string type = exportable(report.exception_type);
    const std::string message = exportable(report.exception_message);
    span_->SetStatus(trace::StatusCode::kError, message);
    std::map<std::string, std::string> event{{"exception.type", type}, {"exception.message", message}};
    if (!report.stack.empty()) event["exception.stacktrace"] = exportable(report.stack);
    span_->AddEvent("exception", event);
    if (!report.thrown_at.empty()) span_->SetAttribute("twolane.thrown_at", exportable(report.thrown_at));
    if (report.likely_business_rule) span_->SetAttribute("twolane.likely_business_rule", true);
    span_->SetAttribute("error.type", type);
    span_->SetAttribute("error-type", std::string(to_string(*report.lane)));
    if (report.category) span_->SetAttribute("twolane.category", std::string(to_string(*report.category)));
    if (!report.code.empty()) span_->SetAttribute("twolane.code", exportable(report.code));
  }

  nostd::shared_ptr<trace::Span> span_;
  nostd::unique_ptr<opentelemetry::context::Token> active_;
};

// The wire has W3C headers, so the global propagator is not asked: unless a program sets one, it does nothing.
class OtelTracer final : public Tracer {
 public:
  explicit OtelTracer(nostd::shared_ptr<trace::TracerProvider> provider) : provider_(std::move(provider)) {}

  std::unique_ptr<Span> start_attempt(const Context& context) noexcept override {
    const HeaderCarrier carrier(context.headers());
    TraceContext sender;
    sender = trace_context_.Extract(carrier, sender);
    sender = baggage_.Extract(carrier, sender);

    trace::StartSpanOptions options;
    options.kind = trace::SpanKind::kConsumer;
    options.parent = sender;
    const std::string topic(context.topic());
    const std::string destination = detail::exchange_of(topic) + ':' + topic + ':' + context.queue();
    const std::string message_id = exportable(context.message_id());
    const std::string correlation_id = exportable(context.correlation_id());
    const auto provider = provider_ ? provider_ : trace::Provider::GetTracerProvider();
    auto span = provider->GetTracer("twolane", TWOLANE_VERSION)
                    ->StartSpan("executing-handler",
                                {{"messaging.system", "rabbitmq"},
                                 {"messaging.operation.name", "process"},
                                 {"messaging.operation.type", "process"},
                                 {"messaging.destination.name", destination},
                                 {"messaging.rabbitmq.destination.routing_key", topic},
                                 {"messaging.message.id", message_id},
                                 {"messaging.message.conversation_id", correlation_id},
                                 {"twolane.attempt", context.attempt()}},
                                options);
    return std::make_unique<AttemptSpan>(std::move(span), sender);
  }

  void inject(Headers& headers) noexcept override {
    const TraceContext active = RuntimeContext::GetCurrent();
    HeaderCarrier carrier(headers);
    trace_context_.Inject(carrier, active);
    // The state belongs to the parent that it came with.
    if (!carrier.written.empty()) headers.erase(detail::header::tracestate);
    baggage_.Inject(carrier, active);
    for (auto& [name, value] : carrier.written) {
      headers[name] = std::move(value);
    }
  }

 private:
  const nostd::shared_ptr<trace::TracerProvider> provider_;
  trace::propagation::HttpTraceContext trace_context_;
  opentelemetry::baggage::propagation::BaggagePropagator baggage_;
};

}  // namespace

std::shared_ptr<Tracer> otel_tracer(nostd::shared_ptr<trace::TracerProvider> provider) {
  return std::make_shared<OtelTracer>(std::move(provider));
}

}  // namespace twolane
