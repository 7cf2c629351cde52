#pragma once

// What the behaviour tests share: messages, and a service under test with a probe beside it.

#include <gmock/gmock.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include <twolane/twolane.hpp>

#include "support/probe.hpp"
#include "support/recorder.hpp"
#include "wire/ids.hpp"

namespace twolane::test {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

struct Reserve {
  static constexpr std::string_view topic = "behaviour.reserve";
  std::string order_id;
  int quantity = 1;
};
TWOLANE_JSON(Reserve, order_id, quantity)

struct Ship {
  static constexpr std::string_view topic = "behaviour.depot.ship";
  std::string order_id;
};
TWOLANE_JSON(Ship, order_id)

struct Reserved {
  static constexpr std::string_view topic = "behaviour.reserved";
  std::string order_id;
};
TWOLANE_JSON(Reserved, order_id)

struct Refused {
  static constexpr std::string_view topic = "behaviour.refused";
  std::string order_id;
  std::string code;
  std::string reason;
};
TWOLANE_JSON(Refused, order_id, code, reason)

struct OutOfStock : DomainError {
  OutOfStock() : DomainError("out_of_stock", "Not enough in stock") {}
};

inline Refused refuse(const Reserve& command, const DomainError& error) {
  return {command.order_id, error.code(), error.reason()};
}

inline FailPolicy quick_retries(int count) { return FailPolicy().transient_retries({count, 20ms}); }

inline void wait_for_stop(const Context& context) {
  Gate stopped;
  const std::stop_callback on_stop(context.stop_token(), [&] { stopped.open(); });
  stopped.pass();
}

class Scene : public ::testing::Test {
 protected:
  static bool in_memory() { return std::getenv("TWOLANE_TEST_TRANSPORT") != nullptr; }

  void TearDown() override {
    if (in_memory()) return;
    // A queue left bound would take the next test's commands.
    std::vector<std::string> queues{service + ".chosen"};
    for (const std::string& name : {service, other_service}) {
      for (const std::string_view topic : {Reserve::topic, Ship::topic, Reserved::topic, Rejected<Reserve>::topic}) {
        queues.push_back(name + '/' + std::string(topic));
      }
      queues.push_back(name + ".error");
      queues.push_back(name + ".suspect");
      queues.push_back(detail::DelayNames(name).due());
    }
    delete_queues(url, queues);
  }

  BusOptions options(int concurrency = 1, int prefetch = automatic_prefetch) const {
    return {.url = url,
            .service = service,
            .concurrency = concurrency,
            .prefetch = prefetch,
            .observer = log,
            .stop_timeout = patience};
  }
  BusOptions other_options() const { return {.url = url, .service = other_service, .observer = other_log}; }

  std::string work_queue() const { return service + '/' + std::string(Reserve::topic); }
  Envelope take_parked() { return probe.take(service + ".error"); }

  /// Stops the bus, so that all that it still held is back, and expects that nothing is waiting or parked.
  void expect_nothing_left(Bus& bus) {
    bus.stop();
    EXPECT_FALSE(probe.try_take(work_queue())) << "a message is still waiting";
    EXPECT_FALSE(probe.try_take(service + ".error")) << "a message is parked";
  }

  /// Sends `Reserve`s whose order ids count from "0", and waits until the broker has them all.
  static void send_many(Bus& bus, int count) {
    Mailbox<bool> confirmed;
    for (int number = 0; number < count; ++number) {
      bus.send_async(Reserve{std::to_string(number)}, [&](const std::exception_ptr& error) { confirmed.put(!error); });
    }
    EXPECT_THAT(confirmed.take(count), ::testing::Each(true));
  }

  const std::string service = "s" + detail::random_id().substr(0, 8);
  const std::string other_service = service + "-other";
  const std::string url = in_memory() ? "memory://" + service : broker_url();
  const std::shared_ptr<Recorder> log = std::make_shared<Recorder>();
  const std::shared_ptr<Recorder> other_log = std::make_shared<Recorder>();
  Probe probe{url};
};

}  // namespace twolane::test
