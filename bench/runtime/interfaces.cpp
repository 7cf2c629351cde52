// twolane's side of the cases in interface_cases.py, on default settings.
//
// usage: bench_interfaces URL MODE COUNT [NAME=NUMBER]...

#include "interfaces.hpp"

#include <deque>
#include <future>

#ifdef TWOLANE_BENCH_OTEL
#include <opentelemetry/sdk/trace/batch_span_processor_factory.h>
#include <opentelemetry/sdk/trace/batch_span_processor_options.h>
#include <opentelemetry/sdk/trace/span_data.h>
#include <opentelemetry/sdk/trace/tracer_provider_factory.h>

#include <twolane/otel.hpp>
#endif

#include <twolane/prometheus.hpp>
#include <twolane/twolane.hpp>

namespace {

using namespace bench;
using std::chrono::milliseconds;

void send_each(const Task& task) {
  twolane::Bus bus({.url = task.url, .service = "bench"});
  bus.start();
  time_threads(task, task["threads"], [&](int /*thread*/, int count) {
    for (int number = 0; number < count; ++number) {
      bus.send(command_of(number, task["bytes"]));
    }
  });
}

void request(const Task& task) {
  twolane::Bus service({.url = task.url, .service = "bench"});
  service.subscribe_command<Reserve>(
      [](const Reserve& command, twolane::Context& context) {
        context.publish(Reserved{command.order_id, command.note});
      },
      twolane::never_rejects);
  service.start();

  // `std::get` throws for any other answer.
  std::deque<twolane::Bus> gateways;
  for (int gateway = 0; gateway < task["gateways"]; ++gateway) {
    gateways.emplace_back(twolane::BusOptions{.url = task.url, .service = "gateway"});
    std::get<Reserved>(gateways.back().request<Reserved>(command_of(0, task["bytes"])).get());
  }
  time_threads(task, task["gateways"], [&](int gateway, int count) {
    std::deque<std::future<twolane::Answer<Reserve, Reserved, twolane::Rejected<Reserve>>>> pending;
    for (int sent = 0; sent < count || !pending.empty(); pending.pop_front()) {
      for (; sent < count && std::cmp_less(pending.size(), task["window"]); ++sent) {
        pending.push_back(gateways[gateway].request<Reserved>(command_of(sent, task["bytes"])));
      }
      std::get<Reserved>(pending.front().get());
    }
  });
}

/// Handles the work queue's commands until `handler` returns true.
void serve(const twolane::BusOptions& options, const std::function<bool(const Reserve&)>& handler,
           const std::function<void(twolane::Bus&)>& once_started = {}) {
  std::promise<void> finished;
  twolane::Bus bus(options);
  bus.subscribe_command<Reserve>(
      [&](const Reserve& command) {
        if (handler(command)) finished.set_value();
      },
      twolane::never_rejects);
  bus.start();
  say_ready();
  if (once_started) once_started(bus);
  finished.get_future().wait();
}

/// Each message fails once.
void retry(const Task& task) {
  const milliseconds wait(task["wait"]);
  Lateness lateness(task.count);
  serve({.url = task.url, .service = "bench", .fail_policy = twolane::FailPolicy().transient_retries({1, wait})},
        [&](const Reserve& command) {
          if (lateness.is_expected(command.number)) return lateness.arrived(command.number);
          lateness.expect(command.number, wait);
          throw twolane::InfrastructureError("the database is down");
        });
  lateness.print();
}

/// The delays are spread up to the longest, and are odd, so that each passes through several delay queues.
void send_later(const Task& task) {
  Lateness lateness(task.count);
  serve(
      {.url = task.url, .service = "bench"}, [&](const Reserve& command) { return lateness.arrived(command.number); },
      [&](twolane::Bus& bus) {
        for (int number = 0; number < task.count; ++number) {
          const milliseconds delay(task["longest"] * (number + 1) / task.count - 11);
          lateness.expect(number, delay);
          bus.send(command_of(number, 250), {.delay = delay});
        }
      });
  lateness.print();
}

/// Fills the error queue for the tool.
void park(const Task& task) {
  std::promise<void> finished;
  int failed = 0;
  twolane::Bus bus({.url = task.url, .service = "bench"});
  bus.subscribe_command<Reserve>(
      [&](const Reserve&) {
        if (++failed == task.count) finished.set_value();
        throw twolane::InvariantError("the order has no lines");
      },
      twolane::never_rejects);
  bus.start();
  say_ready();
  finished.get_future().wait();
}

void drain(const Task& task, const twolane::BusOptions& options) {
  Stopwatch stopwatch;
  int handled = 0;
  serve(options, [&](const Reserve&) {
    if (handled == 0) stopwatch.start();
    return ++handled == task.count;
  });
  stopwatch.print(task.count);
}

void unobserved(const Task& task) { drain(task, {.url = task.url, .service = "bench"}); }

void metered(const Task& task) {
  const auto metrics = std::make_shared<twolane::PrometheusMetrics>();
  drain(task, {.url = task.url, .service = "bench", .observer = twolane::all_of({twolane::log_to_stderr(), metrics})});
}

#ifdef TWOLANE_BENCH_OTEL
namespace sdk = opentelemetry::sdk;

/// Every span is recorded and batched. What an exporter does with it next is not twolane's cost.
class DroppingExporter final : public sdk::trace::SpanExporter {
 public:
  std::unique_ptr<sdk::trace::Recordable> MakeRecordable() noexcept override {
    return std::make_unique<sdk::trace::SpanData>();
  }
  sdk::common::ExportResult Export(
      const opentelemetry::nostd::span<std::unique_ptr<sdk::trace::Recordable>>& /*spans*/) noexcept override {
    return sdk::common::ExportResult::kSuccess;
  }
  bool ForceFlush(std::chrono::microseconds /*timeout*/) noexcept override { return true; }
  bool Shutdown(std::chrono::microseconds /*timeout*/) noexcept override { return true; }
};

void traced(const Task& task) {
  sdk::trace::BatchSpanProcessorOptions batching;
  batching.max_queue_size = 32'768;
  const std::shared_ptr<opentelemetry::trace::TracerProvider> provider = sdk::trace::TracerProviderFactory::Create(
      sdk::trace::BatchSpanProcessorFactory::Create(std::make_unique<DroppingExporter>(), batching));
  drain(task, {.url = task.url, .service = "bench", .tracer = twolane::otel_tracer(provider)});
}
#endif

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv,
                  {{"send", send_each},
                   {"request", request},
                   {"retry", retry},
                   {"send_later", send_later},
                   {"park", park},
                   {"unobserved", unobserved},
#ifdef TWOLANE_BENCH_OTEL
                   {"traced", traced},
#endif
                   {"metered", metered}});
}
