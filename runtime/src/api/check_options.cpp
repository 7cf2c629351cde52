#include "api/check_options.hpp"

#include "policy/check_policy.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

void expect_between(const char* name, std::int64_t value, std::int64_t lowest, std::int64_t highest,
                    const char* unit = "") {
  if (value >= lowest && value <= highest) return;
  throw ConfigurationError(std::string("BusOptions::") + name + " is " + std::to_string(value) + unit +
                           ", and must be from " + std::to_string(lowest) + " to " + std::to_string(highest) + unit);
}

}  // namespace

BusOptions checked(BusOptions options) {
  check_service(options.service);
  expect_between("concurrency", options.concurrency, 1, 4096);
  if (options.prefetch != automatic_prefetch) expect_between("prefetch", options.prefetch, 1, 65535);
  expect_between("heartbeat", options.heartbeat.count(), 1, 3600, " s");
  const std::int64_t longest = Retries::longest_wait.count();
  expect_between("connect_timeout", options.connect_timeout.count(), 0, longest, " ms");
  expect_between("send_timeout", options.send_timeout.count(), 1, longest, " ms");
  expect_between("stop_timeout", options.stop_timeout.count(), 0, longest, " ms");
  expect_between("max_delivery_wait", options.max_delivery_wait.count(), 1, longest, " ms");
  expect_between("topology_refresh", options.topology_refresh.count(), 10, longest, " ms");
  expect_between("slow_handler_after", options.slow_handler_after.count(), 1, longest, " ms");
  check_policy(options.fail_policy.settings(), "BusOptions::fail_policy");
  return options;
}

}  // namespace twolane::detail
