#include <twolane/prometheus.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <set>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <twolane/bus.hpp>
#include <twolane/errors.hpp>

#include "codec/text.hpp"

namespace twolane {
namespace {

using prometheus::Counter;
using prometheus::Family;
using prometheus::Labels;

constexpr std::size_t longest_code = 100;
constexpr std::size_t longest_place = 512;

Labels with(Labels labels, const char* name, std::string_view value) {
  labels.emplace(name, value);
  return labels;
}

PrometheusOptions checked(PrometheusOptions options) {
  const std::vector<double>& bounds = options.handler_buckets;
  if (!std::ranges::all_of(bounds, [](double bound) { return std::isfinite(bound); }) ||
      std::ranges::adjacent_find(bounds, std::greater_equal()) != bounds.end()) {
    throw ConfigurationError("PrometheusOptions::handler_buckets must be finite, and each above the one before");
  }
  return options;
}

}  // namespace

class PrometheusMetrics::Counts {
 public:
  explicit Counts(PrometheusOptions options) : options_(std::move(options)) {}

  void add(const Report& report) {
    const std::lock_guard lock(mutex_);
    Topic& topic = topic_of(report);
    topic.outcomes.at(report.outcome)->Increment();
    // Zero when the handler never ran, as for a body that does not decode.
    if (report.handler_time.count() > 0) {
      topic.handler_time->Observe(std::chrono::duration<double>(report.handler_time).count());
    }
    if (report.outcome == Outcome::retried) {
      retries_.Add(with(topic.labels, "category", to_string(report.category.value_or(Category::transient))))
          .Increment();
    } else if (report.outcome == Outcome::rejected) {
      rejections_.Add(with(topic.labels, "code", code_label(topic, report.code))).Increment();
      if (report.unheard) unheard_.Add(topic.labels).Increment();
    } else if (report.likely_business_rule) {
      // A program has only so many places that throw.
      likely_rules_.Add(with(topic.labels, "thrown_at", detail::clipped(report.thrown_at, longest_place))).Increment();
    }
  }

  std::vector<prometheus::MetricFamily> collect() const {
    const std::lock_guard lock(mutex_);
    return registry_.Collect();
  }

 private:
  struct Topic {
    Labels labels;
    std::map<Outcome, Counter*> outcomes;
    prometheus::Histogram* handler_time = nullptr;
    std::set<std::string> codes;
  };

  Family<Counter>& counter(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry_);
  }

  /// A new topic's series all start at zero, because Prometheus sees no increase in one that first appears at 1.
  Topic& topic_of(const Report& report) {
    const auto [entry, is_new] = topics_.try_emplace({report.service, report.topic});
    Topic& topic = entry->second;
    if (!is_new) return topic;
    topic.labels = {{"service", report.service}, {"topic", report.topic}};
    for (const Outcome outcome :
         {Outcome::handled, Outcome::rejected, Outcome::retried, Outcome::parked, Outcome::requeued}) {
      topic.outcomes[outcome] = &messages_.Add(with(topic.labels, "outcome", to_string(outcome)));
    }
    for (const Category category : {Category::transient, Category::semi_transient}) {
      retries_.Add(with(topic.labels, "category", to_string(category)));
    }
    unheard_.Add(topic.labels);
    topic.handler_time = &handler_time_.Add(topic.labels, options_.handler_buckets);
    return topic;
  }

  std::string code_label(Topic& topic, const std::string& code) const {
    // One label that is not UTF-8 would make Prometheus drop the whole scrape.
    std::string label = detail::clipped(code, longest_code);
    if (topic.codes.size() < options_.max_codes) topic.codes.insert(label);
    return topic.codes.contains(label) ? label : "(other)";
  }

  const PrometheusOptions options_;
  /// Each bus reports on a thread of its own, and a scrape sees all of a report or none.
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, Topic> topics_;
  prometheus::Registry registry_;
  Family<Counter>& messages_ = counter("twolane_messages_total", "Attempts at messages, by how they ended.");
  Family<Counter>& retries_ = counter("twolane_retries_total", "Retries, by the category of the failure.");
  Family<Counter>& rejections_ = counter("twolane_rejections_total", "Rejections, by the DomainError's code.");
  Family<Counter>& unheard_ = counter("twolane_unheard_rejections_total", "Rejections that no queue was bound for.");
  Family<Counter>& likely_rules_ =
      counter("twolane_likely_business_rules_total", "Parked messages whose exception is likely a business rule.");
  Family<prometheus::Histogram>& handler_time_ = prometheus::BuildHistogram()
                                                     .Name("twolane_handler_duration_seconds")
                                                     .Help("Time in the handler, for each attempt.")
                                                     .Register(registry_);
};

/// Read at each scrape, so they are never stale.
class PrometheusMetrics::Gauges {
 public:
  void add(const Bus* bus) {
    const std::lock_guard lock(mutex_);
    const auto [entry, is_new] = buses_.emplace(bus->service(), bus);
    if (!is_new) {
      throw ConfigurationError("a bus of the service " + detail::quote(entry->first) + " is already watched");
    }
  }

  /// Waits for a scrape that is reading the bus.
  void remove(const std::string& service) {
    const std::lock_guard lock(mutex_);
    buses_.erase(service);
  }

  std::vector<prometheus::MetricFamily> collect() const {
    prometheus::Registry registry;
    const auto set = [&](const char* name, const char* help, const Labels& labels, auto value) {
      prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels).Set(static_cast<double>(value));
    };
    const std::lock_guard lock(mutex_);
    for (const auto& [service, bus] : buses_) {
      const Health health = bus->health();
      const Labels labels{{"service", service}};
      set("twolane_ready", "1 when the bus is consuming and can publish.", labels, health.ready);
      set("twolane_connected", "1 when the bus is connected to the broker.", labels, health.connected);
      set("twolane_blocked", "1 when a memory or disk alarm blocks publishing.", labels, health.blocked);
      set("twolane_messages_in_flight", "Messages that are started and not yet settled.", labels, health.in_flight);
      set("twolane_refusing_routes", "Topics and queues held back behind a full queue.", labels,
          health.refusing.size());
      for (const Health::Breaker& breaker : health.breakers) {
        set("twolane_breaker_open", "1 when the circuit breaker is open.", with(labels, "topic", breaker.topic),
            breaker.open);
      }
    }
    return registry.Collect();
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, const Bus*> buses_;
};

PrometheusMetrics::PrometheusMetrics(PrometheusOptions options)
    : counts_(std::make_shared<Counts>(checked(std::move(options)))), gauges_(std::make_shared<Gauges>()) {}

PrometheusMetrics::Watch PrometheusMetrics::watch(const Bus& bus) {
  gauges_->add(&bus);
  return {gauges_.get(), [gauges = gauges_, service = bus.service()](void* /*same*/) { gauges->remove(service); }};
}

void PrometheusMetrics::on_report(const Report& report) { counts_->add(report); }

std::vector<prometheus::MetricFamily> PrometheusMetrics::Collect() const {
  std::vector<prometheus::MetricFamily> families = counts_->collect();
  std::ranges::move(gauges_->collect(), std::back_inserter(families));
  return families;
}

}  // namespace twolane
