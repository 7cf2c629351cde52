// Makes the queues afresh, and fills the work queue. With a COUNT of -1 it only prints what each holds.
//
// usage: bench_load URL COUNT

#include "confirms.hpp"
#include "transport/amqp/fields.hpp"
#include "transport/amqp/topology.hpp"
#include "wire/ids.hpp"
#include "workload.hpp"

namespace {

using namespace bench;

void delete_queue(Client& client, const std::string& name) {
  amqp_queue_delete(client.state(), Client::channel, bytes_of(name), 0, 0);
  client.check();
}

/// Returns how many messages it holds.
std::uint32_t make_queue(Client& client, const char* name, std::string_view topic) {
  const twolane::Headers arguments = twolane::detail::amqp::queue_arguments({name});
  twolane::detail::amqp::FieldWriter writer;
  const amqp_queue_declare_ok_t* declared =
      amqp_queue_declare(client.state(), Client::channel, bytes_of(name), 0, 1, 0, 0, writer.table(arguments));
  client.check();
  const std::uint32_t count = declared->message_count;
  amqp_queue_bind(client.state(), Client::channel, bytes_of(name), bytes_of(exchange), bytes_of(topic), {});
  client.check();
  return count;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int count = std::stoi(argv[2]);
  Client client(argv[1]);
  amqp_exchange_declare(client.state(), Client::channel, bytes_of(exchange), bytes_of("topic"), 0, 1, 0, 0, {});
  client.check();
  if (count < 0) {
    std::cout << nlohmann::json{{"left", make_queue(client, work_queue, Reserve::topic)},
                                {"rejections", make_queue(client, rejection_queue, Refused::topic)}}
              << '\n';
    client.close();
    return 0;
  }
  delete_queue(client, "bench/delay/2000ms");
  delete_queue(client, work_queue);
  delete_queue(client, rejection_queue);
  make_queue(client, work_queue, Reserve::topic);
  make_queue(client, rejection_queue, Refused::topic);

  Confirms confirms;
  for (int sent = 0; std::cmp_less(confirms.through(), count);) {
    client.cork(true);
    for (; sent < count && sent - confirms.through() < 2000; ++sent) {
      const std::string id = twolane::detail::random_id();
      client.publish(Reserve::topic, body_of(sent), id, id);
    }
    client.cork(false);
    confirms.note(client.read());
  }
  client.close();
}
