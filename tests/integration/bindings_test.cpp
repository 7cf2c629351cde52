// The ways in which the transport spares the broker work on bindings.

#include <gmock/gmock.h>

#include <deque>
#include <functional>
#include <future>
#include <thread>

#include <twolane/twolane.hpp>

#include "support/mailbox.hpp"
#include "support/probe.hpp"
#include "support/recorder.hpp"
#include "transport/amqp/answer_bindings.hpp"
#include "transport/amqp/binding_refresh.hpp"
#include "transport/amqp/dial.hpp"
#include "wire/ids.hpp"

namespace twolane::test {
namespace {

namespace amqp = detail::amqp;
using detail::QueueSpec;

struct Asked {
  static constexpr std::string_view topic = "bindings.asked";
};
TWOLANE_JSON(Asked)

struct Answered {
  static constexpr std::string_view topic = "bindings.answered";
};
TWOLANE_JSON(Answered)

class Bindings : public ::testing::Test {
 protected:
  void TearDown() override {
    for (const QueueSpec& queue : queues) {
      topology.delete_queue(queue.name);
    }
    topology.delete_exchange(service);
    connection.close();
  }

  /// Not declared yet. Its topics are on an exchange of the test's own.
  QueueSpec& add_queue(int topics) {
    QueueSpec& queue = queues.emplace_back(service + '/' + std::to_string(queues.size()));
    for (int number = 0; number < topics; ++number) {
      queue.topics.push_back(service + '.' + std::to_string(queues.size()) + '_' + std::to_string(number));
    }
    return queue;
  }

  std::vector<const QueueSpec*> all_queues() const {
    std::vector<const QueueSpec*> all;
    all.reserve(queues.size());
    for (const QueueSpec& queue : queues) {
      all.push_back(&queue);
    }
    return all;
  }

  /// Once the broker has done all that was sent on `channel`.
  std::size_t bound_topics(const QueueSpec& queue) {
    for (const std::string& topic : queue.topics) {
      connection.publish(channel, {.exchange = service, .routing_key = topic});
    }
    std::size_t returned = 0;
    // A return is sent before the reply to any later request.
    connection.call(channel, AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{0, 1, 0});
    while (const auto event = connection.poll()) {
      returned += std::holds_alternative<amqp::Returned>(*event) ? 1 : 0;
    }
    return queue.topics.size() - returned;
  }

  const std::string service = "b" + detail::random_id().substr(0, 8);
  const amqp::Settings settings =
      amqp::settings_from({.url = broker_url(), .service = service, .heartbeat = std::chrono::minutes(5)});
  amqp::Interrupter interrupter;
  amqp::Connection connection{amqp::dial(settings.endpoints.front(), settings, "test", interrupter)};
  amqp::Topology topology{connection};
  const amqp::Channel channel = connection.open_channel();
  std::deque<QueueSpec> queues;
};

class ManyBindings : public Bindings {
 protected:
  void SetUp() override {
    topology.declare_exchange(service);
    topology.declare_queue(queue);
    refresh();
    refresh();
    ASSERT_EQ(bound_topics(queue), 40U);
  }

  void refresh() { bindings.run(channel, all_queues(), true); }

  const QueueSpec& queue = add_queue(40);
  amqp::BindingRefresh bindings{connection, topology, service};
};

TEST_F(ManyBindings, AreMadeAFewAtATimeWhileTheirExchangeStays) {
  for (const std::string& topic : queue.topics) {
    connection.call(
        channel, AMQP_QUEUE_UNBIND_METHOD,
        amqp_queue_unbind_t{0, amqp::bytes_of(queue.name), amqp::bytes_of(service), amqp::bytes_of(topic), {}});
  }
  for (const std::size_t expected : {16, 32, 40}) {
    refresh();
    EXPECT_EQ(bound_topics(queue), expected);
  }
}

TEST_F(ManyBindings, AreAllMadeAtOnceEachTimeThatSomeoneDeclaresTheirExchangeAgain) {
  for (int round = 0; round < 2; ++round) {
    topology.delete_exchange(service);
    topology.declare_exchange(service);
    refresh();
    EXPECT_EQ(bound_topics(queue), 40U);
  }
}

/// RabbitMQ 4.2 routes by no binding that was made at the moment of its exchange's deletion.
class BindingsDuringADeletion : public Bindings {
 protected:
  void TearDown() override {
    other.close();
    Bindings::TearDown();
  }

  /// Each round has another moment for the deletion.
  void delete_during(const std::string& exchange, int round, const std::function<void()>& bind) {
    auto deleted = std::async(std::launch::async, [&] {
      std::this_thread::sleep_for(std::chrono::microseconds(10 * round * round));
      others_topology.delete_exchange(exchange);
    });
    try {
      bind();
    } catch (const amqp::ChannelError& error) {
      EXPECT_EQ(error.code(), AMQP_NOT_FOUND);
    }
    deleted.get();
  }

  /// Someone declares the exchange again before the next refresh.
  void expect_every_topic_to_be_bound_after(const std::function<void()>& bind) {
    for (int round = 0; round < rounds; ++round) {
      topology.declare_exchange(service);
      delete_during(service, round, bind);
      topology.declare_exchange(service);
      refresh();
      for (const QueueSpec& queue : queues) {
        ASSERT_EQ(bound_topics(queue), queue.topics.size()) << "round " << round;
      }
    }
  }

  /// Waits until the broker has done it.
  void refresh() {
    const amqp::Channel renewal = connection.open_channel();
    bindings.run(renewal, all_queues(), false);
    finish(renewal);
  }

  void finish(amqp::Channel renewal) {
    try {
      connection.call(renewal, AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{0, 1, 0});
      connection.close_channel(renewal);
    } catch (const amqp::ChannelError& error) {
      bindings.on_closed({renewal, error.code(), error.what()});
    }
  }

  static constexpr int rounds = 20;
  amqp::Interrupter others_interrupter;
  amqp::Connection other{amqp::dial(settings.endpoints.front(), settings, "other", others_interrupter)};
  amqp::Topology others_topology{other};
  amqp::BindingRefresh bindings{connection, topology, service};
};

TEST_F(BindingsDuringADeletion, AreReplacedIfTheirQueuesWereDeclaredTogether) {
  for (int number = 0; number < 4; ++number) {
    topology.declare_queue(add_queue(3));
  }
  expect_every_topic_to_be_bound_after([&] { topology.declare_together(all_queues()); });
}

TEST_F(BindingsDuringADeletion, AreReplacedIfTheyAreForAnswers) {
  QueueSpec& queue = add_queue(1);
  queue.answers_for = service;
  topology.declare_queue(queue);
  expect_every_topic_to_be_bound_after([&] { EXPECT_TRUE(amqp::bind_answers(topology, queue, queue.topics[0])); });
}

TEST_F(BindingsDuringADeletion, AreReplacedIfTheExchangeIsTheServicesOwnForAnswers) {
  QueueSpec& queue = add_queue(1);
  queue.answers_for = service;
  topology.declare_queue(queue);
  const auto bind = [&] { EXPECT_TRUE(amqp::bind_answers(topology, queue, queue.topics[0])); };
  bind();
  for (int round = 0; round < rounds; ++round) {
    delete_during(service + "/answers", round, bind);
    bind();
    ASSERT_EQ(bound_topics(queue), 1U) << "round " << round;
  }
}

TEST_F(BindingsDuringADeletion, AreReplacedAlsoAfterTheBrokerHasRefusedAnotherBinding) {
  topology.declare_queue(add_queue(1));
  const amqp::Channel renewal = connection.open_channel();
  // No login may bind to the default exchange.
  amqp::bind_without_reply(connection, renewal, "", queues[0].name, "key");
  finish(renewal);
  expect_every_topic_to_be_bound_after([&] { refresh(); });
}

TEST_F(Bindings, QueuesThatAreDeclaredTogetherAreBoundButForOneThatIsRefused) {
  for (int number = 0; number < 20; ++number) {
    add_queue(2);
  }
  const QueueSpec& refused = queues[5];
  topology.declare_queue({refused.name, QueueType::classic});
  topology.declare_together(all_queues());
  for (const QueueSpec& queue : queues) {
    EXPECT_EQ(topology.take_declared(queue.name), &queue != &refused) << queue.name;
    EXPECT_EQ(bound_topics(queue), &queue != &refused ? 2U : 0U) << queue.name;
  }
}

TEST_F(Bindings, AnInstanceGetsNoAnswerToAnothersRequestButGetsEventsThatNameNoInstance) {
  QueueSpec& other_instance = add_queue(0);
  other_instance.answers_for = service;
  topology.declare_queue(other_instance);
  ASSERT_TRUE(amqp::bind_answers(topology, other_instance, std::string(Answered::topic)));

  queues.push_back({service + '/' + std::string(Asked::topic)});
  Bus bus({.url = broker_url(), .service = service, .observer = std::make_shared<Recorder>()});
  bus.subscribe_command<Asked>([](const Asked&, Context& context) { context.publish(Answered{}); }, never_rejects);
  bus.start();
  EXPECT_TRUE(std::holds_alternative<Answered>(bus.request<Answered>(Asked{}, {.timeout = patience}).get()));

  bus.publish(Answered{}, {.message_id = "for all"});
  EXPECT_EQ(Probe(broker_url()).take(other_instance.name).properties.message_id, "for all");
}

}  // namespace
}  // namespace twolane::test
