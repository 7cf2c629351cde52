// The baselines of the cases in interface_cases.py, on bare rabbitmq-c. They use quorum queues, persistent messages
// and confirms, as twolane does, and acknowledge a message once what follows from it is confirmed.
//
// usage: bench_bare_interfaces URL MODE COUNT [NAME=NUMBER]...

#include <deque>

#include "confirms.hpp"
#include "interfaces.hpp"
#include "transport/amqp/fields.hpp"
#include "transport/amqp/topology.hpp"

namespace {

using namespace bench;
using twolane::detail::amqp::queue_arguments;

constexpr const char* error_queue = "bench.error";

struct BareReserve : Reserve {};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BareReserve, order_id, product_id, quantity, number, note)

struct BareReserved : Reserved {};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BareReserved, order_id, note)

std::string json_of(int number, int bytes) { return nlohmann::json(BareReserve{command_of(number, bytes)}).dump(); }

void declare(Client& client, const std::string& queue, const twolane::Headers& arguments = queue_arguments({})) {
  twolane::detail::amqp::FieldWriter writer;
  amqp_queue_declare(client.state(), Client::channel, bytes_of(queue), 0, 1, 0, 0, writer.table(arguments));
  client.check();
}

/// Reads a queue and publishes, on one channel.
class Loop {
 public:
  using Handler = std::function<void(const amqp_basic_properties_t&, std::string_view body)>;

  explicit Loop(const std::string& url) : client(url) {}

  void publish(std::string_view to, std::string_view key, const amqp_basic_properties_t& properties,
               std::string_view body) {
    if (client.has_buffered()) client.cork(true);
    amqp_basic_publish(client.state(), Client::channel, bytes_of(to), bytes_of(key), 0, 0, &properties, bytes_of(body));
    ++published_;
  }

  /// Returns when it has handled that many more, and acknowledged all.
  void handle(std::uint64_t count, const Handler& handler) {
    constexpr std::uint64_t ack_batch = 64;
    const std::uint64_t last = acked_ + count;
    const amqp_basic_properties_t* properties = nullptr;
    for (std::uint64_t done = acked_; acked_ < last;) {
      if (!client.has_buffered()) client.cork(false);
      // Unlike `Client::read`, this leaves the properties in place until their body has come.
      if (properties == nullptr) amqp_maybe_release_buffers(client.state());
      amqp_frame_t frame;
      if (amqp_simple_wait_frame(client.state(), &frame) != AMQP_STATUS_OK) throw std::runtime_error("cannot read");
      if (is_confirm(frame)) {
        confirms_.note(frame);
      } else if (frame.frame_type == AMQP_FRAME_HEADER) {
        properties = static_cast<amqp_basic_properties_t*>(frame.payload.properties.decoded);
      } else if (frame.frame_type == AMQP_FRAME_BODY && properties != nullptr) {
        const std::uint64_t before = published_;
        handler(*std::exchange(properties, nullptr), view_of(frame.payload.body_fragment));
        awaited_.push_back(published_ > before ? published_ : 0);
      }
      for (; !awaited_.empty() && awaited_.front() <= confirms_.through(); awaited_.pop_front()) {
        ++done;
      }
      if (done - acked_ >= ack_batch || done == last) client.ack_through(acked_ = done);
    }
    client.cork(false);
  }

  Client client;

 private:
  Confirms confirms_;
  std::uint64_t published_ = 0;
  std::uint64_t acked_ = 0;
  /// For each delivery that is not done, the publish whose confirm it awaits.
  std::deque<std::uint64_t> awaited_;
};

/// Each thread has a connection, since rabbitmq-c's cannot be shared.
void send_each(const Task& task) {
  std::deque<Client> clients;
  for (int thread = 0; thread < task["threads"]; ++thread) {
    clients.emplace_back(task.url);
  }
  time_threads(task, task["threads"], [&](int thread, int count) {
    for (int number = 0; number < count; ++number) {
      clients[thread].publish(Reserve::topic, json_of(number, task["bytes"]), std::to_string(number));
      clients[thread].read();
    }
  });
  std::ranges::for_each(clients, &Client::close);
}

/// The usual pattern: the service sends each answer straight to the queue in `reply_to`.
void request(const Task& task) {
  Loop service(task.url);
  service.client.consume(work_queue);
  std::jthread serving([&] {
    service.handle(task.count + task["gateways"], [&](const amqp_basic_properties_t& asked, std::string_view body) {
      const auto command = nlohmann::json::parse(body).get<BareReserve>();
      const BareReserved answer{{command.order_id, command.note}};
      service.publish("", view_of(asked.reply_to), asked, nlohmann::json(answer).dump());
    });
    service.client.close();
  });

  std::deque<Loop> gateways;
  const auto queue_of = [](int gateway) { return "answers-" + std::to_string(gateway); };
  const auto ask = [&](int gateway, int count) {
    const std::string queue = queue_of(gateway);
    int sent = 0;
    const auto send_next = [&] {
      const std::string id = std::to_string(sent);
      amqp_basic_properties_t properties{};
      properties._flags = AMQP_BASIC_DELIVERY_MODE_FLAG | AMQP_BASIC_CORRELATION_ID_FLAG | AMQP_BASIC_REPLY_TO_FLAG;
      properties.delivery_mode = AMQP_DELIVERY_PERSISTENT;
      properties.correlation_id = bytes_of(id);
      properties.reply_to = bytes_of(queue);
      gateways[gateway].publish(exchange, Reserve::topic, properties, json_of(sent++, task["bytes"]));
    };
    while (sent < std::min(count, task["window"])) {
      send_next();
    }
    gateways[gateway].handle(count, [&](const amqp_basic_properties_t&, std::string_view body) {
      nlohmann::json::parse(body).get<BareReserved>();
      if (sent < count) send_next();
    });
  };
  for (int gateway = 0; gateway < task["gateways"]; ++gateway) {
    Client& client = gateways.emplace_back(task.url).client;
    declare(client, queue_of(gateway));
    client.consume(queue_of(gateway).c_str(), 1024);
    ask(gateway, 1);
  }
  time_threads(task, task["gateways"], ask);
  for (Loop& gateway : gateways) {
    gateway.client.close();
  }
}

/// One delay queue, from which the broker moves each message back at least once.
void retry(const Task& task) {
  const std::chrono::milliseconds wait(task["wait"]);
  const std::string waiting = "waiting-" + std::to_string(wait.count());
  Loop loop(task.url);
  twolane::Headers arguments =
      queue_arguments({.name = waiting, .time_to_live = wait, .dead_letter_exchange = exchange});
  arguments["x-dead-letter-routing-key"] = Reserve::topic;
  declare(loop.client, waiting, arguments);
  loop.client.consume(work_queue);
  say_ready();
  Lateness lateness(task.count);
  loop.handle(std::uint64_t{2} * task.count, [&](const amqp_basic_properties_t& properties, std::string_view body) {
    const int number = nlohmann::json::parse(body).get<BareReserve>().number;
    if (lateness.is_expected(number)) {
      lateness.arrived(number);
    } else {
      lateness.expect(number, wait);
      loop.publish("", waiting, properties, body);
    }
  });
  loop.client.close();
  lateness.print();
}

/// The queues and topics of `bench_subscriber idle`, on one channel.
void idle(const Task& task) {
  Client client(task.url);
  amqp_exchange_declare(client.state(), Client::channel, bytes_of("idle"), bytes_of("topic"), 0, 1, 0, 0, {});
  amqp_basic_qos(client.state(), Client::channel, 0, 2, 0);
  for (int number = 0; number < task.count; ++number) {
    const std::string topic = "idle.topic_" + std::to_string(number);
    const std::string queue = "bench/" + topic;
    declare(client, queue);
    amqp_queue_bind(client.state(), Client::channel, bytes_of(queue), bytes_of("idle"), bytes_of(topic), {});
    amqp_basic_consume(client.state(), Client::channel, bytes_of(queue), amqp_empty_bytes, 0, 0, 0, amqp_empty_table);
    client.check();
  }
  say_ready();
  wait_for_the_driver();
  client.close();
}

/// Reads the error queue without acknowledging, and leaves the broker to put it all back.
void list(const Task& task) {
  constexpr int prefetch = 50'000;
  Client client(task.url);
  amqp_basic_qos(client.state(), Client::channel, 0, prefetch, 0);
  client.check();
  for (int covered = 0; covered < task.count; covered += prefetch) {
    // rabbitmq-c would queue the deliveries while it awaited a reply, and then search that queue at each read.
    const std::string tag = std::to_string(covered);
    amqp_basic_consume_t consume{0, bytes_of(error_queue), bytes_of(tag), 0, 0, 0, /*nowait=*/1, amqp_empty_table};
    amqp_send_method(client.state(), Client::channel, AMQP_BASIC_CONSUME_METHOD, &consume);
  }
  for (int seen = 0; seen < task.count;) {
    if (client.read().frame_type == AMQP_FRAME_BODY) ++seen;
  }
  client.close();
}

void replay(const Task& task) {
  Loop loop(task.url);
  loop.client.consume(error_queue, 2000);
  loop.handle(task.count, [&](const amqp_basic_properties_t& properties, std::string_view body) {
    loop.publish("", work_queue, properties, body);
  });
  loop.client.close();
}

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv,
                  {{"send", send_each},
                   {"request", request},
                   {"retry", retry},
                   {"idle", idle},
                   {"list", list},
                   {"replay", replay}});
}
