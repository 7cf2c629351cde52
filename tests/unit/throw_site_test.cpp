// Where an exception was thrown. This file is compiled with line numbers.

#include "handle/throw_site.hpp"

#include <gmock/gmock.h>

#include <future>
#include <map>

#include <twolane/twolane.hpp>

#include "support/recorder.hpp"

namespace twolane::test {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

struct Task {
  static constexpr std::string_view topic = "sites.task";
  int number = 0;
};
TWOLANE_JSON(Task, number)

struct LedgerDown : InfrastructureError {
  LedgerDown() : InfrastructureError("the ledger is down") {}
};

class ThrowSites : public ::testing::Test {
 protected:
  /// Called on the line of a throw. Returns its argument.
  template <class Value>
  Value here(Value value, std::source_location where = std::source_location::current()) {
    place = "throw_site_test.cpp:" + std::to_string(where.line());
    return value;
  }

  Report report_of(const std::function<void()>& action) {
    bus.subscribe_command<Task>([&](const Task&) { action(); }, on_error(generic_rejection),
                                FailPolicy().transient_retries({0, 0s}).semi_transient_retries({0, 0s}));
    bus.start();
    bus.send(Task{});
    Report report = log->reports.take();
    bus.stop();
    return report;
  }

  /// Task 0 fails by `fail` at each of three attempts. With `others`, another task succeeds between them.
  Report last_of_three_attempts(bool others, const std::function<void(int attempt)>& fail) {
    bus.subscribe_command<Task>(
        [&](const Task& task, Context& context) {
          if (task.number != 0) return;
          if (others) bus.send(Task{1});
          fail(context.attempt());
        },
        on_error(generic_rejection), FailPolicy().transient_retries({2, 5ms}).semi_transient_retries({0, 0s}));
    bus.start();
    bus.send(Task{1});
    bus.send(Task{0});
    Report report = log->await(Outcome::parked);
    bus.stop();
    return report;
  }

  [[gnu::noinline]] int price_of(int product) { return prices.at(here(product)); }

  [[gnu::noinline]] void ask_ledger() { throw InfrastructureError(here("down")); }

  std::string place;
  std::map<int, int> prices;
  const std::shared_ptr<Recorder> log = std::make_shared<Recorder>();
  Bus bus{{.url = "memory://sites", .service = "sites", .observer = log}};
};

TEST_F(ThrowSites, ADomainErrorHasItsLineAndNoStack) {
  const Report report = report_of([&] { throw DomainError("no", here("No")); });
  EXPECT_THAT(report.thrown_at, EndsWith(place));
  EXPECT_EQ(report.stack, "");
}

TEST_F(ThrowSites, AnInfrastructureErrorHasItsStackOnceItIsParked) {
  const Report report = report_of([&] { ask_ledger(); });
  EXPECT_THAT(report.thrown_at, EndsWith(place));
  EXPECT_THAT(report.stack, HasSubstr("ask_ledger() at "));
}

TEST_F(ThrowSites, OurOtherTypesHaveTheirLineEvenFromAnotherThread) {
  const Report report = report_of([&] { std::async([&] { throw InvariantError(here("bug")); }).get(); });
  EXPECT_THAT(report.thrown_at, EndsWith(place));
}

TEST_F(ThrowSites, ASubclassHasTheLineOfItsThrowAndNotOfItsConstructor) {
  const Report report = report_of([&] { throw here(LedgerDown()); });
  EXPECT_THAT(report.thrown_at, EndsWith(place));
}

TEST_F(ThrowSites, TheStandardLibrarysThrowIsPlacedAtTheProgramsCall) {
  const Report report = report_of([&] { price_of(7); });
  EXPECT_THAT(report.thrown_at, EndsWith(place));
  EXPECT_THAT(report.stack, AllOf(HasSubstr("::map<"), HasSubstr("price_of(int) at "), Not(HasSubstr("Worker"))));
  EXPECT_THAT(log_line(report), AllOf(HasSubstr("thrown-at="), HasSubstr(place), HasSubstr("price_of")));
}

TEST_F(ThrowSites, AThrownNumberHasAPlaceToo) {
  const Report report = report_of([&] { throw here(42); });
  EXPECT_THAT(report.thrown_at, EndsWith(place));
}

TEST_F(ThrowSites, MiddlewareThatCleansUpAndRethrowsDoesNotMoveThePlace) {
  bus.use([](Context&, Next next) {
    try {
      next();
    } catch (...) {
      EXPECT_THROW(throw std::out_of_range("in the rollback"), std::out_of_range);
      throw;
    }
  });
  const Report report = report_of([&] { price_of(7); });
  EXPECT_THAT(report.thrown_at, EndsWith(place));
}

TEST_F(ThrowSites, TheSameFailureAtEveryAttemptWhileOthersSucceedIsLikelyABusinessRule) {
  const Report report = last_of_three_attempts(true, [&](int) { throw std::runtime_error(here("over the limit")); });
  EXPECT_TRUE(report.likely_business_rule);
  EXPECT_THAT(log_line(report), AllOf(HasSubstr("likely-business-rule=true"), HasSubstr(place)));
}

TEST_F(ThrowSites, AFailureWhileNothingSucceedsIsNotMarked) {
  EXPECT_FALSE(last_of_three_attempts(false, [](int) { throw std::runtime_error("down"); }).likely_business_rule);
}

TEST_F(ThrowSites, AFailureThatOnceCameFromAnotherPlaceIsNotMarked) {
  const auto fail = [](int attempt) {
    if (attempt == 2) throw std::runtime_error("down");
    throw std::runtime_error("down");
  };
  EXPECT_FALSE(last_of_three_attempts(true, fail).likely_business_rule);
}

TEST_F(ThrowSites, AnInfrastructureErrorIsNotMarked) {
  EXPECT_FALSE(last_of_three_attempts(true, [](int) { throw LedgerDown(); }).likely_business_rule);
}

TEST(ThrowSiteWithNoLines, IsAFunctionAndAnAddressOrAnAddressAlone) {
  const detail::StackFrame library{.function = "_ZN4pqxx4execEv", .binary = "/lib/libpqxx-6.4.so", .offset = 1};
  const detail::ThrowSite named =
      detail::site_of({library, {.function = "_Z7reservei", .binary = "/usr/lib/shop/shop", .offset = 0x2a}});
  EXPECT_EQ(named.place, "reserve(int) in shop+0x2a");
  EXPECT_EQ(named.stack, "pqxx::exec() in libpqxx-6.4.so+0x1\nreserve(int) in shop+0x2a");
  EXPECT_EQ(detail::site_of({library, {.binary = "shop", .offset = 0x2a}}).place, "shop+0x2a");
}

}  // namespace
}  // namespace twolane::test
