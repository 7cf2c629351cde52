#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "order_store.hpp"

namespace sales {

struct FraudDetectionUnavailable : twolane::InfrastructureError {
  using InfrastructureError::InfrastructureError;
};

/// True for a customer who may not order. Throws `FraudDetectionUnavailable`.
using FraudCheck = std::function<bool(const std::string& customer)>;

struct Timing {
  twolane::Retries soon{3, std::chrono::seconds(2)};
  twolane::Retries much_later{10, std::chrono::seconds(60)};
  twolane::CircuitBreaker breaker = {};
};

/// `database` is a libpq connection string.
void subscribe(twolane::Bus& bus, const std::string& database, FraudCheck is_fraud, const Timing& timing = {});

}  // namespace sales
