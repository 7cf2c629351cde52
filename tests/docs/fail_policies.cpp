// The examples of docs/runtime/fail-policies.md.

#include <iostream>

#include <twolane/twolane.hpp>

namespace fail_policies {

using namespace std::chrono_literals;

struct PlaceOrder {
  static constexpr std::string_view topic = "sales.place_order";
  std::string order_id;
  bool express;
};
TWOLANE_JSON(PlaceOrder, order_id, express)

struct FraudDetectionUnavailable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void subscribe(twolane::Bus& bus, void (*place_order)(const PlaceOrder&)) {
  bus.subscribe_command<PlaceOrder>(place_order, twolane::on_error(twolane::generic_rejection),
                                    twolane::FailPolicy::persistent_by_default()
                                        .semi_transient<FraudDetectionUnavailable>()
                                        .classifier(twolane::classifiers::system_errors())
                                        .transient_retries({3, 2s})
                                        .semi_transient_retries({10, 60s}));
}

void decide(twolane::FailPolicy& policy) {
  policy.decide([](const twolane::Failure& failure) {
    const auto* order = failure.message<PlaceOrder>();
    const bool cannot_wait = order != nullptr && order->express && failure.proposed.retry_after > 10s;
    return cannot_wait ? twolane::Decision::park() : failure.proposed;
  });
}

struct TransferError : std::runtime_error {
  using std::runtime_error::runtime_error;
  int code = 0;    // what curl_easy_perform returned
  long reply = 0;  // CURLINFO_RESPONSE_CODE
};

const auto upload_policy = twolane::FailPolicy::persistent_by_default()
                               .classifier(twolane::classifiers::ftp<TransferError>(&TransferError::reply))
                               .classifier(twolane::classifiers::curl<TransferError>(&TransferError::code));

struct ApiError : std::runtime_error {
  using std::runtime_error::runtime_error;
  int status = 0;
};

void override_one_status(twolane::FailPolicy& policy) {
  policy.classifier(twolane::classifiers::for_type<ApiError>([](const ApiError& error) {
    return error.status == 409 ? twolane::Category::transient : twolane::classifiers::of_http_status(error.status);
  }));
}

void add_breaker(twolane::FailPolicy& policy) {
  // The defaults.
  policy.circuit_breaker({.threshold = 5, .probe_interval = 5s, .window = 5min, .give_up_after = 2h});
}

void hear_faults(twolane::Bus& bus) {
  bus.subscribe_event<twolane::Faulted<PlaceOrder>>(
      [](const twolane::Faulted<PlaceOrder>& fault, twolane::Context& context) {
        std::cerr << context.correlation_id() << " was parked by " << fault.service << '\n';
      },
      twolane::never_rejects);
}

}  // namespace fail_policies
