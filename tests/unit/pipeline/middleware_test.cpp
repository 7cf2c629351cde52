#include <future>
#include <memory>
#include <set>

#include "unit/policy/cases.hpp"

namespace twolane::test {
namespace {

struct Tenant {
  std::string name;
};

class Middleware : public ::testing::Test {
 protected:
  Middleware() {
    bus.subscribe_command<Book>(
        [this](const Book& command, Context& context) {
          trace += "handler ";
          context.publish(Booked{command.seat});
          in_handler(context);
        },
        on_error(generic_rejection));
  }

  std::string trace;
  std::function<void(Context&)> in_handler = [](Context&) {};
  TestBus bus;
};

TEST_F(Middleware, TheFirstIsTheOutermostAndEachRunsAroundEveryAttempt) {
  for (const std::string name : {"a", "b"}) {
    bus.use([this, name](Context&, Next next) {
      trace += name + "( ";
      next();
      trace += ") ";
    });
  }
  in_handler = [](Context& context) {
    if (context.attempt() == 1) throw NetworkError();
  };
  bus.deliver(Book{});
  bus.run_retries();
  EXPECT_EQ(trace, "a( b( handler a( b( handler ) ) ");
}

TEST_F(Middleware, ItsValuesReachTheHandlerAndEndWithTheAttempt) {
  const auto alive = std::make_shared<int>();
  bus.use([&, only_moves = std::make_unique<int>()](Context& context, Next next) {
    EXPECT_EQ(context.find<Tenant>(), nullptr);
    context.set(Tenant{"earlier"});
    context.set(Tenant{context.message<Book>()->seat});
    context.set(alive);
    next();
  });
  in_handler = [this](Context& context) { trace += context.get<Tenant>().name + ' '; };
  bus.deliver(Book{"acme"});
  bus.deliver(Book{"apex"});
  EXPECT_EQ(trace, "handler acme handler apex ");
  EXPECT_EQ(alive.use_count(), 1);
}

TEST_F(Middleware, AValueThatNobodySetIsABugThatNamesItsType) {
  in_handler = [](Context& context) { context.get<Tenant>(); };
  const Result result = bus.deliver(Book{});
  EXPECT_EQ(result.outcome, Outcome::parked);
  EXPECT_THAT(result.exception_message, HasSubstr("Tenant"));
}

TEST_F(Middleware, ItReadsTheFollowUpsAndAddsHeadersToThem) {
  bus.use([](Context& context, Next next) {
    next();
    for (const FollowUp& follow_up : context.follow_ups()) {
      context.publish(Booked{"a view outlasts this"});
      follow_up.headers["seen"] = std::string(follow_up.topic) + ' ' + std::string(follow_up.body);
    }
  });
  EXPECT_EQ(header_text(bus.deliver(Book{"7"}).outgoing.at(0).headers, "seen"), R"(tickets.booked {"seat":"7"})");
}

TEST_F(Middleware, ItsOutgoingHeadersAreOnEventsRejectionsAndFaults) {
  bus.use([](Context& context, Next next) {
    context.outgoing_headers()["tenant"] = "acme";
    next();
  });
  bus.deliver(Book{});
  in_handler = [](Context&) { throw SoldOut(); };
  bus.deliver(Book{});
  in_handler = [](Context&) { throw InvariantError("bug"); };
  bus.deliver(Book{});
  ASSERT_THAT(bus.published(), SizeIs(3));
  for (const auto& message : bus.published()) {
    EXPECT_EQ(header_text(message.headers, "tenant"), "acme") << message.topic;
  }
}

TEST_F(Middleware, ItsExceptionTakesALaneLikeAHandlersAlsoAfterTheHandlerHasReturned) {
  std::exception_ptr exception = thrown(SoldOut());
  bus.use([&](Context&, Next next) {
    next();
    std::rethrow_exception(exception);
  });
  EXPECT_EQ(bus.deliver(Book{}).rejection<Rejected<Book>>().code, "sold_out");
  exception = thrown(NetworkError());
  EXPECT_EQ(bus.deliver(Book{}).outcome, Outcome::retried);
  EXPECT_THAT(bus.published<Booked>(), IsEmpty());
}

TEST_F(Middleware, WhenItCatchesAndTriesAgainOnlyTheLastRunsFollowUpsGoOutUnderTheUsualIds) {
  bool tries_twice = false;
  bus.use([&](Context&, Next next) {
    try {
      next();
    } catch (const NetworkError&) {
      next();
    }
  });
  in_handler = [&](Context& context) {
    for (int count = 0; count < 40; ++count) {
      context.publish(Booked{});
    }
    if (std::exchange(tries_twice, false)) throw NetworkError();
  };
  const auto ids_in = [](const Result& result) {
    std::set<std::string> ids;
    for (const auto& message : result.outgoing) {
      ids.insert(message.message_id);
    }
    EXPECT_EQ(ids.size(), result.outgoing.size());
    return ids;
  };
  const auto usual = ids_in(bus.deliver(Book{}));
  tries_twice = true;
  EXPECT_THAT(usual, SizeIs(41));
  EXPECT_EQ(ids_in(bus.deliver_again()), usual);
}

TEST_F(Middleware, WhenItDoesNotCallNextTheMessageIsHandledWithoutItsHandler) {
  bus.use([](Context&, Next) {});
  EXPECT_EQ(bus.deliver(Book{}).outcome, Outcome::handled);
  EXPECT_EQ(trace, "");
}

TEST_F(Middleware, ABodyThatDoesNotDecodeNeverReachesIt) {
  bus.use([this](Context&, Next) { trace += "middleware"; });
  EXPECT_EQ(bus.deliver_body(Book::topic, "{").outcome, Outcome::parked);
  EXPECT_EQ(trace, "");
}

TEST(TimeoutInATestBus, ItSignalsTheStopTokenAndTheFailureSpendsARetry) {
  TestBus bus;
  bus.subscribe_command<Book>(
      [](const Book&, Context& context) {
        std::promise<void> signalled;
        const std::stop_callback on_stop(context.stop_token(), [&] { signalled.set_value(); });
        signalled.get_future().wait();
        throw NetworkError();
      },
      never_rejects, twolane::Timeout{1ms});
  const Result result = bus.deliver(Book{});
  EXPECT_EQ(result.outcome, Outcome::retried);
  EXPECT_THAT(result.note, HasSubstr("Timeout"));
}

}  // namespace
}  // namespace twolane::test
