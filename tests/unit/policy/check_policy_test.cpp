#include <limits>

#include "policy/check_policy.hpp"
#include "unit/policy/cases.hpp"

namespace twolane::test {
namespace {

void expect_refused(const FailPolicy& policy, const std::string& why) {
  TestBus bus;
  EXPECT_THAT([&] { bus.subscribe_event<Booked>([](const Booked&) {}, policy); },
              ThrowsMessage<ConfigurationError>(HasSubstr(why)));
  EXPECT_THAT([&] { TestBus({.fail_policy = policy}); }, ThrowsMessage<ConfigurationError>(HasSubstr(why)));
}

std::vector<std::string> unreachable_in(const FailPolicy& policy) {
  return detail::unreachable_rules(policy.settings());
}

TEST(Nonsense, ABadScheduleIsRefusedByName) {
  constexpr int most = std::numeric_limits<int>::max();
  const std::vector<std::pair<Retries, std::string>> schedules{
      {{-1, 1s}, "a negative count"},
      {{1, -1s}, "a negative wait"},
      {{most, 1s}, "a count over"},
      {{1, 24h * 50}, "a wait over 49 days"},
      {{.count = 1, .immediate = 2}, "more immediate retries"},
      {Retries::immediate_then_delayed(5, -1, 1s), "a negative count"},
      {Retries::immediate_then_delayed(most, most, 1s), "a negative count"},
      {Retries::exponential(3, 2s, 1s), "a cap below"},
      {Retries::exponential(3, 1s, 9s, 0.5), "a factor"},
      {Retries::exponential(3, 1s, 9s, std::numeric_limits<double>::quiet_NaN()), "a factor"}};
  for (const auto& [schedule, fault] : schedules) {
    expect_refused(FailPolicy().transient_retries(schedule), ": transient_retries has " + fault);
    expect_refused(FailPolicy().semi_transient_retries(schedule), ": semi_transient_retries has " + fault);
  }
}

TEST(Nonsense, AnEmptyClassifierAndABadBreakerAreRefused) {
  expect_refused(FailPolicy().classifier(nullptr), "a classifier is empty");
  expect_refused(FailPolicy().circuit_breaker({.threshold = 1}), "threshold");
  expect_refused(FailPolicy().circuit_breaker({.probe_interval = 0s}), "probe_interval");
  expect_refused(FailPolicy().circuit_breaker({.window = 0s}), "window");
  expect_refused(FailPolicy().circuit_breaker({.give_up_after = -1s}), "give_up_after");
}

TEST(UnreachableRules, ARuleAfterItsOwnTypeOrItsBaseIsReported) {
  EXPECT_THAT(unreachable_in(FailPolicy().semi_transient<NetworkError>().persistent<Timeout>()),
              ElementsAre("the rule persistent<twolane::test::Timeout> is unreachable, because "
                          "semi_transient<twolane::test::NetworkError> comes before it"));
  EXPECT_THAT(unreachable_in(FailPolicy().transient<int>().persistent<int>()), SizeIs(1));
  EXPECT_THAT(unreachable_in(FailPolicy().transient<DomainError>().persistent<SoldOut>()), SizeIs(1));
}

TEST(UnreachableRules, RulesThatCanMatchAreNot) {
  EXPECT_THAT(unreachable_in(FailPolicy()
                                 .classifier(classifiers::system_errors())
                                 .persistent<Timeout>()
                                 .transient<NetworkError>()
                                 .transient<std::exception>()
                                 .semi_transient<SoldOut>()
                                 .persistent<int>()),
              IsEmpty());
}

}  // namespace
}  // namespace twolane::test
