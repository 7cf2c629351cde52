#include <gmock/gmock.h>

#include <twolane/twolane.hpp>

#include "transport/amqp/settings.hpp"

namespace twolane::configuration_test {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

/// A message whose topic the test chooses.
struct Any {
  static inline std::string_view topic;
};
TWOLANE_JSON(Any)

namespace {

std::string refusal_of(const std::function<void()>& action) {
  try {
    action();
    return "it was accepted";
  } catch (const ConfigurationError& error) {
    return error.what();
  }
}

template <class... Options>
std::string subscribe(Bus& bus, std::string_view topic, const Options&... options) {
  Any::topic = topic;
  return refusal_of([&] { bus.subscribe_event<Any>([](const Any&) {}, options...); });
}

TEST(Configuration, ABadUrlNamesItsFaultAndNeverThePassword) {
  for (const auto& [url, cause] : {std::pair{"", "empty"},
                                   {"ann:hunter2@localhost", "scheme"},
                                   {"http://ann:hunter2@localhost", "scheme"},
                                   {"amqp://ann:hunter2@localhost:port", "port"},
                                   {"amqp://ann:hunter2@localhost:70000", "port"},
                                   {"amqp://ann:hunter2/x@localhost", "percent-escaped"},
                                   {"amqp://ann:x@hunter2@localhost", "percent-escaped"},
                                   {"amqp://ann:hunter2%zz@localhost", "percent-escaped"},
                                   {"amqp://ann:12?hunter2@localhost", "percent-escaped"},
                                   {"amqp://localhost?password=hunter2", "\"password\" is unknown"},
                                   {"amqp://localhost?heartbeat=hunter2", "whole number"},
                                   {"amqp://localhost?heartbeat=-1", "whole number"},
                                   {"amqp://localhost?cacertfile=ca.pem", "needs amqps://"},
                                   {"amqps://localhost?verify=verify_none", "always verified"},
                                   {"amqps://localhost?keyfile=a.key", "no certfile"},
                                   {"amqps://localhost?auth_mechanism=gssapi", "plain or external"},
                                   {"amqps://localhost?auth_mechanism=external", "client certificate"},
                                   {"amqp://ann:hunter2@localhost,localhost", "fallback_urls"}}) {
    const BusOptions options{.url = url, .service = "s"};
    EXPECT_THAT(refusal_of([&] { const Bus bus(options); }),
                AllOf(HasSubstr("URL"), HasSubstr(cause), Not(HasSubstr("hunter2"))))
        << url;
  }
}

TEST(Configuration, AUrlsPartsAreUnescapedAndHaveTheUsualDefaults) {
  const auto full = detail::amqp::parse_url("amqps://a%40n:p%2Fw%3A@[::1]/my%20vhost");
  EXPECT_EQ(std::tie(full.user, full.password, full.vhost), std::tuple("a@n", "p/w:", "my vhost"));
  EXPECT_EQ(full.display(), "amqps://[::1]:5671");
  const auto bare = detail::amqp::parse_url("amqp://localhost");
  EXPECT_EQ(std::tie(bare.user, bare.password, bare.vhost, bare.port), std::tuple("guest", "guest", "/", 5672));
}

TEST(Configuration, AUrlsQueryStandsAndTheOptionsFillInTheRest) {
  const auto settings = detail::amqp::settings_from(
      {.url =
           "amqps://rabbit/shop?heartbeat=0&connection_timeout=700&channel_max=50&frame_max=8192&certfile=%2Fa%20b.pem"
           "&verify=verify_peer&server_name_indication=mq.example&auth_mechanism=gssapi&auth_mechanism=EXTERNAL"
           "&auth_mechanism=plain&\n",
       .fallback_urls = {"amqps://other?"},
       .tls = {.ca_file = "ca.pem", .certificate_file = "usual.pem"}});
  const detail::amqp::Endpoint& first = settings.endpoints.at(0);
  EXPECT_EQ(std::tie(first.vhost, first.server_name, first.tls_files.certificate_file, first.tls_files.ca_file),
            std::tuple("shop", "mq.example", "/a b.pem", "ca.pem"));
  EXPECT_EQ(
      std::tie(first.heartbeat, first.connection_timeout, first.channel_max, first.frame_max, first.external_login),
      std::tuple(std::chrono::seconds(0), std::chrono::milliseconds(700), 50, 8192, true));
  const detail::amqp::Endpoint& second = settings.endpoints.at(1);
  EXPECT_EQ(std::tie(second.heartbeat, second.tls_files.certificate_file, second.external_login),
            std::tuple(std::chrono::seconds(10), "usual.pem", false));
}

TEST(Configuration, NonsenseOptionsAreRefusedByName) {
  const auto refusal = [](const BusOptions& options) { return refusal_of([&] { const Bus bus(options); }); };
  EXPECT_THAT(refusal({"memory://", ""}), HasSubstr("service name"));
  EXPECT_THAT(refusal({"memory://", "s", 0}), HasSubstr("concurrency"));
  EXPECT_THAT(refusal({"memory://", "s", 1, 65536}), HasSubstr("prefetch"));
  EXPECT_THAT(refusal({.url = "amqp://localhost", .service = "s", .tls = {.ca_file = "ca.pem"}}),
              HasSubstr("amqps://"));
}

TEST(Configuration, AMalformedTopicIsRefusedWithTheCause) {
  Bus bus({"memory://", "s"});
  const std::string too_long = "a." + std::string(250, 'b');
  for (const auto& [topic, cause] : std::vector<std::pair<std::string_view, std::string>>{{"", "empty"},
                                                                                          {"orders", "dot"},
                                                                                          {".orders", "dot"},
                                                                                          {"orders.", "dot"},
                                                                                          {"a..b", "dot"},
                                                                                          {"orders.*", "\"*\""},
                                                                                          {"orders.#", "\"#\""},
                                                                                          {"a.b c", "\" \""},
                                                                                          {"a.b\n", "control"},
                                                                                          {"a.\xff", "UTF-8"},
                                                                                          {"amq.x", "reserves"},
                                                                                          {too_long, "longer"}}) {
    EXPECT_THAT(subscribe(bus, topic), AllOf(HasSubstr("malformed topic"), HasSubstr(cause))) << topic;
  }
  EXPECT_EQ(subscribe(bus, "Sales-EU.v2.заказ_1"), "it was accepted");
}

TEST(Configuration, SubscriptionsThatWouldShareMessagesOrComeLateAreRefused) {
  Bus bus({"memory://", "s"});
  subscribe(bus, "a.b");
  EXPECT_THAT(subscribe(bus, "a.b"), HasSubstr("already subscribed to \"a.b\""));
  EXPECT_THAT(subscribe(bus, "a.c", Queue{"s/a.b", QueueType::classic}), HasSubstr("already uses"));
  EXPECT_THAT(subscribe(bus, "a.c", AlsoAccepts{"a.b"}), HasSubstr("already subscribed to \"a.b\""));
  EXPECT_THAT(subscribe(bus, "a.c", AlsoAccepts{"a.*"}), HasSubstr("malformed topic"));
  EXPECT_THAT(subscribe(bus, "a.c", Concurrency{0}), HasSubstr("Concurrency below 1"));
  EXPECT_THAT(subscribe(bus, "a.c", Timeout{}), HasSubstr("Timeout that is not positive"));
  EXPECT_THAT(subscribe(bus, "a.c", Queue{"s.error"}), HasSubstr("keeps for itself"));
  EXPECT_THAT(refusal_of([&] { bus.subscribe_event<Any>(std::function<void(const Any&)>()); }),
              HasSubstr("empty handler"));
  bus.start();
  EXPECT_THAT(subscribe(bus, "a.c"), HasSubstr("before the bus starts"));
  EXPECT_THAT(refusal_of([&] { bus.use([](Context&, Next next) { next(); }); }), HasSubstr("before the bus starts"));
}

}  // namespace
}  // namespace twolane::configuration_test
