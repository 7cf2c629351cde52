// Brokers keep these from one release to the next. A change that fails a test here needs a migration.

#include <gtest/gtest.h>

#include "transport/amqp/topology.hpp"
#include "wire/ids.hpp"
#include "wire/input.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

TEST(StoredData, QueueNames) {
  EXPECT_EQ(work_queue_name("products", "products.reserve"), "products/products.reserve");
  EXPECT_EQ(held_queue_name("q") + ' ' + lock_queue_name("q"), "q/held q/lock");
  EXPECT_EQ(DelayNames("products").level(std::chrono::seconds(2)), "products/delay/2000ms");
  EXPECT_EQ(error_queue_name("products"), "products.error");
  EXPECT_EQ(suspect_queue_name("products"), "products.suspect");
}

TEST(StoredData, QueueArguments) {
  Headers expected{{"x-queue-type", "quorum"}, {"x-delivery-limit", 2'000'000'000}};
  EXPECT_EQ(amqp::queue_arguments({"q"}), expected);
  expected.insert({{"x-message-ttl", 300},
                   {"x-dead-letter-exchange", "products/delay/out"},
                   {"x-dead-letter-strategy", "at-least-once"},
                   {"x-overflow", "reject-publish"}});
  EXPECT_EQ(amqp::queue_arguments(due_queue("products")), expected);
  EXPECT_EQ(amqp::queue_arguments({"q", QueueType::classic}), (Headers{{"x-queue-type", "classic"}}));
}

TEST(StoredData, AWaitingMessageKeepsItsHistory) {
  const Input input = admit({.routing_key = "products/products.reserve",
                             .headers = {{"twolane-exchange", "products"},
                                         {"twolane-routing-key", "products.reserve"},
                                         {"twolane-attempts", 5},
                                         {"twolane-transient-retries", 3},
                                         {"twolane-semi-transient-retries", 2},
                                         {"twolane-starts", 1}}},
                            false);
  EXPECT_EQ(input.message.exchange, "products");
  EXPECT_EQ(input.message.routing_key, "products.reserve");
  EXPECT_EQ(input.history.attempts, 5);
  EXPECT_EQ(input.history.transient_retries, 3);
  EXPECT_EQ(input.history.semi_transient_retries, 2);
  EXPECT_EQ(input.history.starts, 1);
}

TEST(StoredData, ADelayedMessageNamesItsWay) {
  const Publication publication = publication_of(
      {.exchange = "orders", .routing_key = "orders.overdue", .delay = std::chrono::minutes(15)}, false, "s");
  EXPECT_EQ(publication.message.exchange + ' ' + publication.message.routing_key, "s/delay orders.overdue");
  EXPECT_EQ(publication.message.headers, (Headers{{"twolane-delay-first", "600000"},
                                                  {"twolane-delay-after-600000", "300000"},
                                                  {"twolane-delay-after-300000", "done"},
                                                  {"twolane-delay-event", "orders.overdue"}}));
}

TEST(StoredData, AFollowUpsIdIsTheVersion5UuidOfItsFourParts) {
  // The value is from Python's uuid.uuid5.
  EXPECT_EQ(follow_up_id("m1", "products/products.reserve", "products.reserved", 0),
            "af2f3236-f7a0-5302-8f60-9aeb3b6d493c");
}

}  // namespace
}  // namespace twolane::detail
