#include <twolane/fail_policy.hpp>

#include <limits>

namespace twolane {

std::string_view to_string(Category category) noexcept {
  switch (category) {
    case Category::transient:
      return "transient";
    case Category::semi_transient:
      return "semi-transient";
    default:
      return "persistent";
  }
}

Retries Retries::immediate_then_delayed(int immediate, int delayed, std::chrono::milliseconds wait) {
  // Invalid arguments give an invalid schedule, which the subscribe call refuses.
  const bool sound = immediate >= 0 && delayed >= 0 && immediate <= std::numeric_limits<int>::max() - delayed;
  return {.count = sound ? immediate + delayed : -1, .wait = wait, .immediate = immediate};
}

Retries Retries::exponential(int count, std::chrono::milliseconds first_wait, std::chrono::milliseconds cap,
                             double factor) {
  return {.count = count, .wait = first_wait, .factor = factor, .cap = cap};
}

FailPolicy::FailPolicy() = default;
FailPolicy::FailPolicy(const FailPolicy&) = default;
FailPolicy::FailPolicy(FailPolicy&&) noexcept = default;
FailPolicy& FailPolicy::operator=(const FailPolicy&) = default;
FailPolicy& FailPolicy::operator=(FailPolicy&&) noexcept = default;
FailPolicy::~FailPolicy() = default;

FailPolicy FailPolicy::transient_by_default() { return {}; }

FailPolicy FailPolicy::persistent_by_default() {
  FailPolicy policy;
  policy.settings_.fallback = Category::persistent;
  return policy;
}

FailPolicy& FailPolicy::add(detail::Rule rule) {
  settings_.rules.push_back(std::move(rule));
  return *this;
}

FailPolicy& FailPolicy::classifier(Classifier classify) & { return add({.classifier = std::move(classify)}); }

FailPolicy& FailPolicy::transient_retries(Retries retries) & {
  settings_.transient = retries;
  settings_.outlasts_outages = false;
  return *this;
}

FailPolicy& FailPolicy::semi_transient_retries(Retries retries) & {
  settings_.semi_transient = retries;
  return *this;
}

FailPolicy& FailPolicy::decide(std::function<Decision(const Failure&)> function) & {
  settings_.decide = std::move(function);
  return *this;
}

FailPolicy& FailPolicy::circuit_breaker(CircuitBreaker breaker) & {
  settings_.breaker = breaker;
  return *this;
}

FailPolicy FailPolicy::classifier(Classifier classify) && { return std::move(classifier(std::move(classify))); }
FailPolicy FailPolicy::transient_retries(Retries retries) && { return std::move(transient_retries(retries)); }
FailPolicy FailPolicy::semi_transient_retries(Retries retries) && { return std::move(semi_transient_retries(retries)); }
FailPolicy FailPolicy::circuit_breaker(CircuitBreaker breaker) && { return std::move(circuit_breaker(breaker)); }
FailPolicy FailPolicy::decide(std::function<Decision(const Failure&)> function) && {
  return std::move(decide(std::move(function)));
}

}  // namespace twolane
