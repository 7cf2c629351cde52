#include <algorithm>

#include "policy/check_policy.hpp"
#include "unit/policy/cases.hpp"
#include "unit/random.hpp"

namespace twolane::test {
namespace {

Category any_category() { return static_cast<Category>(any_int(0, 2)); }

Retries any_schedule() {
  const int count = any_int(0, 12);
  const milliseconds wait(any_int(0, 5000));
  switch (any_int(0, 2)) {
    case 0:
      return {count, wait};
    case 1:
      return Retries::immediate_then_delayed(any_int(0, 4), count, wait);
    default:
      return Retries::exponential(count, wait, wait + milliseconds(any_int(0, 100'000)), any_int(10, 100) / 10.0);
  }
}

std::exception_ptr any_exception() {
  const std::vector<std::exception_ptr> plain{thrown(Timeout()),
                                              thrown(NetworkError()),
                                              thrown(Maintenance()),
                                              thrown(SoldOut()),
                                              thrown(InfrastructureError("down")),
                                              thrown(InvariantError("bug")),
                                              thrown(42)};
  const std::exception_ptr& chosen = plain[any_int(0, 6)];
  return any_int(0, 3) == 0 ? wrapped(std::logic_error("wrapper"), chosen) : chosen;
}

template <class Exception>
void add_any_rule_for(FailPolicy& policy) {
  const Category category = any_category();
  if (category == Category::transient) policy.transient<Exception>();
  if (category == Category::semi_transient) policy.semi_transient<Exception>();
  if (category == Category::persistent) policy.persistent<Exception>();
}

void add_any_classifier(FailPolicy& policy) {
  // It changes its mind from one call to the next, and now and then has no opinion or throws.
  policy.classifier([calls = any_int(0, 4)](const std::exception&) mutable -> std::optional<Category> {
    calls = (calls + 1) % 5;
    if (calls == 4) throw Maintenance();
    return calls == 3 ? std::nullopt : std::optional(static_cast<Category>(calls));
  });
}

FailPolicy any_policy() {
  FailPolicy policy = any_int(0, 2) == 0 ? FailPolicy::persistent_by_default() : FailPolicy::transient_by_default();
  const std::array adders{add_any_rule_for<Timeout>,        add_any_rule_for<NetworkError>,
                          add_any_rule_for<Maintenance>,    add_any_rule_for<SoldOut>,
                          add_any_rule_for<DomainError>,    add_any_rule_for<int>,
                          add_any_rule_for<std::exception>, add_any_classifier};
  for (int rules = any_int(0, 5); rules > 0; --rules) {
    adders[any_int(0, 7)](policy);
  }
  if (any_int(0, 2) > 0) policy.transient_retries(any_schedule());
  policy.semi_transient_retries(any_schedule());
  detail::check_policy(policy.settings(), "the generated policy");
  return policy;
}

/// Fails a message with the exceptions in turn, again and again, until it is parked. Fails the property past `limit`.
std::vector<Plan> fail_until_parked(const FailPolicy& policy, const std::vector<std::exception_ptr>& exceptions,
                                    int limit) {
  std::vector<Plan> plans;
  for (History history; plans.empty() || plans.back().outcome == Outcome::retried;) {
    RC_ASSERT(history.attempts < limit);
    plans.push_back(plan_for(exceptions[plans.size() % exceptions.size()], policy, history));
    history = plans.back().history;
    RC_ASSERT(history.attempts == std::ssize(plans));
  }
  RC_ASSERT(plans.back().outcome == Outcome::parked);
  return plans;
}

int retries_in(const FailPolicy& policy) {
  return policy.settings().transient.count + policy.settings().semi_transient.count;
}

TEST(PlanProperties, FailuresOfAnyKindsEndWithinBothSchedules) {
  EXPECT_TRUE(rc::check([] {
    const FailPolicy policy = any_policy();
    fail_until_parked(policy, {any_exception(), any_exception(), any_exception()}, retries_in(policy) + 1);
  }));
}

TEST(PlanProperties, WhenTheCategoryChangesTheOneThatParksHasHadExactlyItsRetries) {
  EXPECT_TRUE(rc::check([] {
    const Retries soon = any_schedule();
    const Retries later = any_schedule();
    const auto policy =
        FailPolicy().semi_transient<Maintenance>().transient_retries(soon).semi_transient_retries(later);
    std::vector<std::exception_ptr> exceptions(any_int(2, 9));
    std::ranges::generate(exceptions, [] { return any_int(0, 1) == 0 ? thrown(Timeout()) : thrown(Maintenance()); });

    const std::vector<Plan> plans = fail_until_parked(policy, exceptions, retries_in(policy) + 1);
    const bool soon_parks = plans.back().category == Category::transient;
    const auto soon_failures = std::ranges::count(plans, std::optional(Category::transient), &Plan::category);
    const auto later_failures = std::ssize(plans) - soon_failures;
    if (soon_parks) {
      RC_ASSERT(soon_failures == soon.count + 1 && later_failures <= later.count);
    } else {
      RC_ASSERT(soon_failures <= soon.count && later_failures == later.count + 1);
    }
  }));
}

TEST(PlanProperties, FailuresEndEvenWhenADecideFunctionAlwaysRetries) {
  EXPECT_TRUE(rc::check([] {
    const milliseconds wait(*rc::gen::arbitrary<std::int64_t>());
    const FailPolicy policy = any_policy().decide([wait](const Failure&) { return Decision::retry(wait); });
    const auto plans = fail_until_parked(policy, {any_exception(), any_exception()},
                                         FailPolicy::max_decided_attempts + retries_in(policy));
    RC_ASSERT(std::ssize(plans) >= FailPolicy::max_decided_attempts);
    RC_ASSERT(plans.front().wait >= 0ms && plans.front().wait <= Retries::longest_wait);
  }));
}

TEST(PlanProperties, AMappedDomainErrorIsNeverRetriedAndNeverShownToThePolicy) {
  EXPECT_TRUE(rc::check([] {
    int asked = 0;
    FailPolicy policy = any_policy().transient<SoldOut>();
    policy.classifier([&](const std::exception&) {
      ++asked;
      return Category::transient;
    });
    policy.decide([&](const Failure&) {
      ++asked;
      return Decision::retry();
    });
    const auto refusal = any_int(0, 1) == 0 ? thrown(SoldOut()) : wrapped(SoldOut(), any_exception());
    TestBus bus({.fail_policy = policy});
    bus.subscribe_command<Book>([&](const Book&) { std::rethrow_exception(refusal); }, on_error(generic_rejection));
    bus.subscribe_event<Booked>([&](const Booked&) { std::rethrow_exception(refusal); }, on_error(park));

    const Result rejected = bus.deliver(Book{});
    const Result parked = bus.deliver(Booked{});
    RC_ASSERT(rejected.lane == Lane::domain && rejected.outcome == Outcome::rejected);
    RC_ASSERT(parked.lane == Lane::domain && parked.outcome == Outcome::parked);
    RC_ASSERT(asked == 0);
  }));
}

TEST(PlanProperties, InAnyCircumstancesAPlanMakesNoSecondMessageAndNoSecondAnswer) {
  EXPECT_TRUE(rc::check([] {
    using Kind = detail::Result::Kind;
    const FailPolicy policy = any_policy();
    detail::Result result = failure(any_exception(), policy);
    if (any_bool()) result.kind = static_cast<Kind>(any_int(0, static_cast<int>(Kind::suspect)));
    result.took_stop_token = any_bool();
    result.answered = any_bool();
    const History history{any_int(0, 30), any_int(0, 15), any_int(0, 15)};
    const Circumstances circumstances{any_bool(), any_bool(), any_bool(), any_bool(), any_bool()};

    const Plan plan = detail::decide(result, {.policy = policy.settings(), .is_command = true}, history, circumstances);
    const bool completed = result.kind == Kind::handled || result.kind == Kind::rejected;
    RC_ASSERT(completed == (plan.step == Plan::Step::complete));
    RC_ASSERT(completed || circumstances.held || plan.step == Plan::Step::return_in_place);
    RC_ASSERT(plan.fault == (plan.step == Plan::Step::park && !result.answered));
    if (plan.outcome.value_or(Outcome::requeued) != Outcome::requeued) return;
    RC_ASSERT(plan.history.transient_retries == history.transient_retries);
    RC_ASSERT(plan.history.semi_transient_retries == history.semi_transient_retries);
  }));
}

TEST(PlanProperties, WaitsNeverShrinkAndNeverPassTheCap) {
  EXPECT_TRUE(rc::check([] {
    const Retries schedule = any_schedule();
    milliseconds previous{};
    for (int retry = 0; retry < schedule.count; ++retry) {
      const milliseconds wait = detail::wait_before(schedule, retry).value();
      RC_ASSERT(previous <= wait && wait <= schedule.cap);
      previous = wait;
    }
    RC_ASSERT(!detail::wait_before(schedule, schedule.count).has_value());
  }));
}

}  // namespace
}  // namespace twolane::test
