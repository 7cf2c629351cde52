#include "unit/policy/cases.hpp"

namespace twolane::test {
namespace {

std::optional<Category> category_of(const std::exception_ptr& exception, const FailPolicy& policy) {
  return plan_for(exception, policy).category;
}

Classifier always(std::optional<Category> opinion) {
  return [opinion](const std::exception&) { return opinion; };
}

/// The waits that a message is given when it fails in the same way until it is parked.
std::vector<milliseconds> waits_under(const FailPolicy& policy, const std::exception_ptr& exception = thrown(Timeout()),
                                      Circumstances circumstances = {}) {
  std::vector<milliseconds> waits;
  for (Plan plan = plan_for(exception, policy, {}, circumstances); plan.outcome == Outcome::retried;
       plan = plan_for(exception, policy, plan.history, circumstances)) {
    waits.push_back(plan.wait);
  }
  return waits;
}

TEST(Rules, WithNoOpinionTheDefaultDecides) {
  for (const auto& exception : {thrown(Timeout()), thrown(42), thrown(std::domain_error("no domain error"))}) {
    EXPECT_EQ(category_of(exception, FailPolicy::transient_by_default()), Category::transient);
    EXPECT_EQ(category_of(exception, FailPolicy::persistent_by_default()), Category::persistent);
  }
}

TEST(Rules, ARuleMatchesSubclassesAndNotBases) {
  EXPECT_EQ(category_of(thrown(Timeout()), FailPolicy().persistent<NetworkError>()), Category::persistent);
  EXPECT_EQ(category_of(thrown(NetworkError()), FailPolicy().persistent<Timeout>()), Category::transient);
}

TEST(Rules, ARuleCanNameATypeThatIsNoStandardException) {
  const auto policy = FailPolicy().classifier(always(Category::persistent)).semi_transient<int>();
  EXPECT_EQ(category_of(thrown(42), policy), Category::semi_transient);
}

TEST(Rules, TheFirstOpinionWinsHoweverExactTheLaterOnes) {
  const auto timeout = thrown(Timeout());
  EXPECT_EQ(category_of(timeout, FailPolicy().semi_transient<NetworkError>().persistent<Timeout>()),
            Category::semi_transient);
  EXPECT_EQ(category_of(timeout, FailPolicy().classifier(always(Category::semi_transient)).persistent<Timeout>()),
            Category::semi_transient);
  EXPECT_EQ(category_of(timeout, FailPolicy().persistent<Timeout>().classifier(always(Category::semi_transient))),
            Category::persistent);
  EXPECT_EQ(category_of(timeout, FailPolicy().classifier(always(std::nullopt)).persistent<Timeout>()),
            Category::persistent);
}

TEST(Rules, EveryRuleSeesTheOuterExceptionBeforeAnySeesTheNestedOne) {
  const auto exception = wrapped(Maintenance(), thrown(Timeout()));
  EXPECT_EQ(category_of(exception, FailPolicy().persistent<Timeout>().semi_transient<Maintenance>()),
            Category::semi_transient);
  EXPECT_EQ(category_of(wrapped(std::logic_error("outermost"), exception), FailPolicy().persistent<Timeout>()),
            Category::persistent);
}

TEST(Rules, ARuleForTheCauseComesBeforeTheWrappersOwnCategory) {
  EXPECT_EQ(category_of(wrapped(InfrastructureError("save"), thrown(Timeout())), FailPolicy().persistent<Timeout>()),
            Category::persistent);
}

TEST(Rules, TheThreeTypesOwnCategoriesComeAfterTheRulesAndBeforeTheDefault) {
  const auto outage = thrown(InfrastructureError("down"));
  const auto bug = thrown(InvariantError("bug"));
  EXPECT_EQ(category_of(outage, FailPolicy::persistent_by_default()), Category::transient);
  EXPECT_EQ(category_of(bug, FailPolicy::transient_by_default()), Category::persistent);
  EXPECT_EQ(category_of(wrapped(Timeout(), bug), FailPolicy::transient_by_default()), Category::persistent);
  EXPECT_EQ(category_of(outage, FailPolicy().persistent<InfrastructureError>()), Category::persistent);
  EXPECT_EQ(category_of(bug, FailPolicy().transient<std::logic_error>()), Category::transient);
}

TEST(Rules, ASecondStandardBaseDoesNotHideATypesOwnCategory) {
  struct Outage : InfrastructureError, NetworkError {
    Outage() : InfrastructureError("down") {}
  };
  struct Bug : InvariantError, NetworkError {
    Bug() : InvariantError("bug") {}
  };
  EXPECT_EQ(category_of(thrown(Outage()), FailPolicy::persistent_by_default()), Category::transient);
  EXPECT_EQ(category_of(thrown(Bug()), FailPolicy::transient_by_default()), Category::persistent);
}

TEST(Rules, AnUnmappedDomainErrorIsPersistentUnlessARuleNamesADomainType) {
  const auto broad = FailPolicy().transient<std::exception>().classifier(always(Category::transient));
  EXPECT_EQ(category_of(thrown(SoldOut()), broad), Category::persistent);
  EXPECT_EQ(category_of(wrapped(SoldOut(), thrown(Timeout())), broad), Category::persistent);
  EXPECT_EQ(category_of(thrown(SoldOut()), FailPolicy().semi_transient<SoldOut>()), Category::semi_transient);
  EXPECT_THAT(plan_for(thrown(SoldOut()), broad).note, HasSubstr("no on_error mapper"));
}

TEST(Rules, AClassifierThatThrowsHasNoOpinionAndIsLogged) {
  const auto policy = FailPolicy()
                          .classifier([](const std::exception&) -> std::optional<Category> { throw Maintenance(); })
                          .semi_transient<Timeout>();
  const detail::Classification classification = failure(thrown(Timeout()), policy).classification;
  EXPECT_EQ(classification.category, Category::semi_transient);
  EXPECT_THAT(classification.warnings, ElementsAre(HasSubstr("maintenance")));
}

TEST(Schedules, TheDefaultsAreThreeTimesTwoSecondsAndTenTimesAMinute) {
  EXPECT_THAT(waits_under({}), ElementsAre(2s, 2s, 2s));
  EXPECT_EQ(waits_under(FailPolicy().semi_transient<Timeout>()), std::vector<milliseconds>(10, 60s));
  EXPECT_THAT(waits_under(FailPolicy::persistent_by_default()), IsEmpty());
}

TEST(Schedules, NoRetriesParksAtTheFirstFailure) {
  EXPECT_THAT(waits_under(FailPolicy().transient_retries({0, 1s})), IsEmpty());
}

TEST(Schedules, ImmediateRetriesComeBeforeDelayedOnes) {
  EXPECT_THAT(waits_under(FailPolicy().transient_retries(Retries::immediate_then_delayed(2, 2, 5s))),
              ElementsAre(0s, 0s, 5s, 5s));
}

TEST(Schedules, ExponentialWaitsGrowUpToTheCap) {
  EXPECT_THAT(waits_under(FailPolicy().transient_retries(Retries::exponential(5, 1s, 5s))),
              ElementsAre(1s, 2s, 4s, 5s, 5s));
  EXPECT_THAT(waits_under(FailPolicy().transient_retries(Retries::exponential(3, 1s, 1h, 1.5))),
              ElementsAre(1s, 1500ms, 2250ms));
  EXPECT_EQ(detail::wait_before(Retries::exponential(1'000'000, 1s, 1h), 999'999), 1h);
}

TEST(Schedules, OneCategorysRetriesSpendNoneOfTheOthers) {
  const Plan plan =
      plan_for(thrown(Timeout()), FailPolicy().semi_transient<Timeout>(), {.attempts = 3, .transient_retries = 3});
  EXPECT_EQ(plan.outcome, Outcome::retried);
  EXPECT_EQ(plan.history.transient_retries, 3);
  EXPECT_EQ(plan.history.semi_transient_retries, 1);
}

std::vector<milliseconds> both_default_schedules() {
  std::vector<milliseconds> waits(3, 2s);
  waits.resize(13, 60s);
  return waits;
}

TEST(Outages, AKnownOutageGoesOnToTheSemiTransientSchedule) {
  EXPECT_EQ(waits_under({}, thrown(InfrastructureError("down"))), both_default_schedules());
  EXPECT_EQ(waits_under({}, wrapped(Timeout(), thrown(InfrastructureError("down")))), both_default_schedules());
}

TEST(Outages, SoDoesAnUnknownFailureWhileOtherMessagesFailToo) {
  EXPECT_EQ(waits_under({}, thrown(Timeout()), {.others_failing = true}), both_default_schedules());
}

TEST(Outages, AMessageThatHasGoneOnStaysOnThatScheduleAfterARestart) {
  const History waited{.attempts = 4, .transient_retries = 3, .semi_transient_retries = 1};
  EXPECT_EQ(plan_for(thrown(Timeout()), {}, waited).wait, 60s);
}

TEST(Outages, ATransientScheduleThatTheUserWroteIsObeyedExactly) {
  const auto policy = FailPolicy().transient_retries({3, 2s});
  EXPECT_THAT(waits_under(policy, thrown(InfrastructureError("down")), {.others_failing = true}),
              ElementsAre(2s, 2s, 2s));
}

TEST(Outages, APersistentFailureOrABusinessRuleIsNeverTakenForOne) {
  EXPECT_THAT(waits_under({}, thrown(InvariantError("bug")), {.excused = true, .others_failing = true}), IsEmpty());
  EXPECT_THAT(waits_under(FailPolicy().transient<SoldOut>(), thrown(SoldOut()), {.others_failing = true}), SizeIs(3));
}

TEST(BusState, AnExcusedFailureGoesToTheBackAndSpendsNoRetry) {
  const Plan plan = plan_for(thrown(Timeout()), {}, {.attempts = 3, .transient_retries = 3}, {.excused = true});
  EXPECT_EQ(plan.step, Plan::Step::return_by_copy);
  EXPECT_EQ(plan.history.attempts, 4);
  EXPECT_EQ(plan.history.transient_retries, 3);
}

TEST(BusState, AStopExcusesOnlyAHandlerThatTookItsStopToken) {
  const FailPolicy policy = FailPolicy::persistent_by_default();
  detail::Result result = failure(thrown(Timeout()), policy);
  EXPECT_EQ(detail::decide(result, {policy.settings()}, {}, {.stopping = true}).step, Plan::Step::park);
  result.took_stop_token = true;
  EXPECT_EQ(detail::decide(result, {policy.settings()}, {}, {.stopping = true}).step, Plan::Step::return_in_place);
  EXPECT_EQ(detail::decide(result, {policy.settings()}, {}, {.stopping = true, .may_return_in_place = false}).step,
            Plan::Step::return_by_copy);
}

TEST(BusState, ARetryWithNoWaitStaysOnItsWorkerUnlessTheBusStopsOrHasABreaker) {
  const auto policy = FailPolicy().transient_retries({1, 0s});
  EXPECT_EQ(plan_for(thrown(Timeout()), policy).step, Plan::Step::retry_now);
  EXPECT_EQ(plan_for(thrown(Timeout()), policy, {}, {.stopping = true}).step, Plan::Step::retry_by_copy);
  EXPECT_EQ(plan_for(thrown(Timeout()), FailPolicy(policy).circuit_breaker()).step, Plan::Step::retry_by_copy);
}

TEST(Deciding, TheFunctionSeesTheFailureAndCanParkWhatWouldBeRetried) {
  const auto exception = thrown(Timeout());
  Failure seen;
  const auto policy = FailPolicy().decide([&](const Failure& failure) {
    seen = failure;
    return Decision::park();
  });
  EXPECT_EQ(plan_for(exception, policy, {.attempts = 7, .transient_retries = 1, .semi_transient_retries = 2}).outcome,
            Outcome::parked);
  EXPECT_TRUE(seen.exception == exception);
  EXPECT_EQ(seen.attempt, 8);
  EXPECT_EQ(seen.retries_spent, 3);
  EXPECT_EQ(seen.category, Category::transient);
  EXPECT_EQ(seen.proposed.retry_after, 2s);
}

TEST(Deciding, ItsWaitIsKeptInRange) {
  for (const auto& [asked, given] : {std::pair<milliseconds, milliseconds>{99ms, 99ms},
                                     {1234ms, 1234ms},
                                     {-5ms, 0ms},
                                     {milliseconds::max(), Retries::longest_wait}}) {
    const auto policy = FailPolicy().decide([wait = asked](const Failure&) { return Decision::retry(wait); });
    EXPECT_EQ(plan_for(thrown(Timeout()), policy).wait, given);
  }
}

TEST(Deciding, WhenItThrowsThePolicyDecides) {
  EXPECT_THAT(waits_under(FailPolicy().decide([](const Failure&) -> Decision { throw Maintenance(); })),
              ElementsAre(2s, 2s, 2s));
}

TEST(Deciding, AFunctionThatAlwaysRetriesIsOverruledInTheEnd) {
  EXPECT_THAT(waits_under(FailPolicy().decide([](const Failure&) { return Decision::retry(1s); })),
              SizeIs(FailPolicy::max_decided_attempts - 1));
}

}  // namespace
}  // namespace twolane::test
