#include "wire/copies.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "wire/frame_size.hpp"

namespace twolane::detail {
namespace {

const std::size_t room = header_room(default_frame_size);

Envelope parked_with(Headers headers, const std::string& what = "down") {
  const Input input = admit({.exchange = "a", .routing_key = "a.b", .headers = std::move(headers)}, false);
  return parked_copy(input.message, "svc/a.b", {.service = "svc", .exception_message = what}, room);
}

TEST(Copies, WhatTheBrokerWouldActOnIsSetAside) {
  const Input input = admit({.properties = {.expiration = "5", .user_id = "ann"},
                             .headers = {{"CC", HeaderValue::Array{"other"}}, {"x-death", 1}, {"x-delivery-count", 2}}},
                            false);
  const Envelope copy = waiting_copy(input.message, input.history, "svc/a.b", "later", room);
  EXPECT_EQ(copy.properties.expiration + copy.properties.user_id, "");
  for (const char* gone : {"CC", "x-death", "x-delivery-count"}) {
    EXPECT_FALSE(copy.headers.contains(gone)) << gone;
  }
  EXPECT_EQ(header_text(copy.headers, "twolane-original-user-id"), "ann");
}

TEST(Copies, OnlyTheHeaderThatDoesNotFitIsCutAndItIsNamed) {
  const Envelope copy = parked_with({{"tenant", "acme"}, {"huge", std::string(130'000, 'x')}});
  EXPECT_EQ(header_text(copy.headers, "tenant"), "acme");
  EXPECT_EQ(header_text(copy.headers, "twolane-cut-headers"), "\"huge\"");
}

TEST(Copies, ACopyAlwaysFitsAFrameAndKnowsItsQueue) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint16_t>& sizes, std::uint16_t small_ones) {
    Headers headers;
    for (const std::size_t size : sizes) {
      headers["big" + std::to_string(size)] = std::string(size * 2, 'x');
    }
    for (int number = 0; number < small_ones % 700; ++number) {
      headers[std::to_string(number) + std::string(200, 'k')] = number;
    }
    const Envelope copy = parked_with(headers, std::string(20'000, '\xff'));
    RC_ASSERT(!header_fault(copy, room));
    RC_ASSERT(header_text(copy.headers, "twolane-queue") == "svc/a.b");
  }));
}

TEST(Copies, HistoryIsBelievedOnlyFromACopyAndOnlyWhenWellTyped) {
  const auto attempts = [](const char* exchange, const HeaderValue& value) {
    return admit({.exchange = exchange, .headers = {{"twolane-attempts", value}}}, false).history.attempts;
  };
  EXPECT_EQ(attempts("", 2), 2);
  EXPECT_EQ(attempts("shop", 2), 0);
  EXPECT_EQ(attempts("", -7), 0);
  EXPECT_EQ(attempts("", "2"), 0);
}

TEST(Copies, AMessageThatCameWithNoIdIsKnownForOneUntilItIsReplayed) {
  const Input first = admit({.exchange = "a", .routing_key = "a.b"}, false);
  const Input again = admit(waiting_copy(first.message, first.history, "svc/a.b", "svc/a.b", room), false);
  EXPECT_TRUE(again.history.given_id);
  EXPECT_EQ(again.message.properties.message_id, first.message.properties.message_id);

  const Envelope parked = parked_copy(again.message, "svc/a.b", {.service = "svc"}, room);
  EXPECT_FALSE(admit(replayed_copy(parked, "svc/a.b", room), false).history.given_id);
}

TEST(Copies, AReplayHasAFreshBudgetAndMayBeADuplicate) {
  Envelope parked = parked_with({});
  parked.headers["twolane-attempts"] = 4;
  const Input input = admit(replayed_copy(parked, "svc/a.b", room), false);
  EXPECT_EQ(input.history.attempts, 0);
  EXPECT_TRUE(input.maybe_duplicate);
  EXPECT_EQ(input.message.routing_key, "a.b");
}

}  // namespace
}  // namespace twolane::detail
