#include "transport/amqp/confirm_tracker.hpp"

#include <gmock/gmock.h>

#include "wire/names.hpp"

namespace twolane::detail::amqp {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Status = PublishResult::Status;

class ConfirmTrackerTest : public ::testing::Test {
 protected:
  static Envelope message(const std::string& topic, const std::string& body) {
    return {.exchange = exchange_of(topic), .routing_key = topic, .body = body};
  }

  void add(const std::string& topic, const std::string& body, Publication publication = {.message = {}}) {
    publication.message = message(topic, body);
    publication.done = [this, body](const PublishResult& result) { results[body] = result.status; };
    tracker.add(std::move(publication));
  }

  /// The bodies that go out now.
  std::vector<std::string> send() {
    tracker.tick(now, "");
    std::vector<std::string> bodies;
    while (const ConfirmTracker::Entry* entry = tracker.next(now)) {
      bodies.push_back(entry->publication.message.body);
      tracker.sent(now);
      ++tag;
    }
    return bodies;
  }

  void confirm_all(bool accepted = true) { tracker.on_confirmed({1, tag, true, accepted}, now); }

  void close_channel(int code) {
    tracker.on_channel_closed({1, code, "no"}, now);
    tag = 0;
  }

  void SetUp() override {
    add("a.known", "first");
    send();
    confirm_all();
    results.clear();
  }

  Clock::time_point now = Clock::time_point{} + 1h;
  std::uint64_t tag = 0;
  std::map<std::string, Status> results;
  ConfirmTracker tracker{7s, [](Level, const std::string&) {}};
};

TEST_F(ConfirmTrackerTest, AKnownRouteIsPipelinedAndNothingEndsBeforeItsOwnConfirm) {
  add("a.known", "1");
  add("a.known", "2");
  EXPECT_THAT(send(), ElementsAre("1", "2"));
  tracker.on_confirmed({1, tag, false, true}, now);
  EXPECT_THAT(results, ElementsAre(std::pair{"2", Status::confirmed}));
}

TEST_F(ConfirmTrackerTest, ANewRouteGoesAloneSoThatARefusalRepeatsNoOtherMessage) {
  add("a.known", "before");
  add("b.forbidden", "culprit");
  add("a.known", "after");
  EXPECT_THAT(send(), ElementsAre("before"));
  confirm_all();
  EXPECT_THAT(send(), ElementsAre("culprit"));
  close_channel(403);
  EXPECT_THAT(send(), ElementsAre("after"));
  EXPECT_EQ(results.at("culprit"), Status::refused);
}

TEST_F(ConfirmTrackerTest, AnUnforeseenRefusalIsTracedOneMessageAtATime) {
  add("a.known", "innocent");
  add("a.known", "culprit");
  send();
  close_channel(406);
  EXPECT_THAT(results, IsEmpty());
  EXPECT_THAT(send(), ElementsAre("innocent"));
  confirm_all();
  EXPECT_THAT(send(), ElementsAre("culprit"));
  close_channel(406);
  EXPECT_THAT(results, ElementsAre(std::pair{"culprit", Status::refused}, std::pair{"innocent", Status::confirmed}));
}

TEST_F(ConfirmTrackerTest, ALostLinkRepeatsTheUnconfirmedInOrder) {
  add("a.known", "1");
  add("a.known", "2");
  send();
  add("a.known", "3");
  tracker.on_link_lost();
  EXPECT_THAT(send(), ElementsAre("1", "2", "3"));
  EXPECT_THAT(results, IsEmpty());
}

TEST_F(ConfirmTrackerTest, ANackHoldsBackItsOwnRouteAndNoOther) {
  add("a.known", "nacked");
  send();
  confirm_all(false);
  add("a.known", "held");
  add("a.other", "free");
  EXPECT_THAT(send(), ElementsAre("free"));
  EXPECT_THAT(tracker.refusing(), ElementsAre("a.known"));
}

TEST_F(ConfirmTrackerTest, OneNackedMessageIsRepeatedWithAGrowingWaitAndTheRestFollowInOrder) {
  for (const char* body : {"1", "2", "3", "4", "5"}) {
    add("a.known", body);
  }
  send();
  confirm_all(false);
  std::vector<std::string> repeats;
  for (const auto end = now + 1min; now < end; now += 50ms) {
    for (const std::string& body : send()) {
      repeats.push_back(body);
      confirm_all(false);
    }
  }
  EXPECT_EQ(repeats, std::vector<std::string>(12, "1"));

  now += 10s;
  for (const auto& expected : std::vector<std::vector<std::string>>{{"1"}, {"2", "3"}, {"4", "5"}}) {
    EXPECT_EQ(send(), expected);
    confirm_all();
  }
  EXPECT_EQ(results.size(), 5U);
  EXPECT_THAT(tracker.refusing(), IsEmpty());
  EXPECT_TRUE(tracker.empty());
}

TEST_F(ConfirmTrackerTest, HeldMessagesEndAtTheirDeadlineOrAtAStop) {
  add("a.known", "hurried", {.message = {}, .deadline = now + 1s});
  add("a.known", "patient");
  add("a.known", "last");
  send();
  confirm_all(false);
  now += 2s;
  EXPECT_THAT(send(), ElementsAre("patient"));
  tracker.on_link_lost();
  EXPECT_THAT(send(), ElementsAre("patient"));
  EXPECT_THAT(results, ElementsAre(std::pair{"hurried", Status::unconfirmed}));
  tracker.abandon("stopped");
  EXPECT_EQ(results.size(), 3U);
}

TEST_F(ConfirmTrackerTest, ARouteThatLosesItsTakerIsTriedForTheGracePeriod) {
  add("a.known", "1");
  for (const auto wait : {0s, 1s, 7s}) {
    EXPECT_THAT(results, IsEmpty());
    now += wait;
    EXPECT_THAT(send(), ElementsAre("1"));
    tracker.on_returned(message("a.known", "1"));
    confirm_all();
  }
  EXPECT_EQ(results.at("1"), Status::unroutable);
}

TEST_F(ConfirmTrackerTest, AnInsistentPublicationOutlivesARefusalAndOneWithADeadlineEnds) {
  add("b.forbidden", "insistent", {.message = {}, .insist = true});
  send();
  close_channel(403);
  add("a.known", "hurried", {.message = {}, .deadline = now + 1s});
  now += 2s;
  EXPECT_THAT(send(), ElementsAre("insistent"));
  EXPECT_THAT(results, ElementsAre(std::pair{"hurried", Status::unconfirmed}));
}

}  // namespace
}  // namespace twolane::detail::amqp
