// Sends orders to the work queue as fast as the broker confirms them. The baseline pipelines its confirms.
//
// usage: bench_send_async URL twolane|bare COUNT LINES

#include <future>

#include <twolane/twolane.hpp>

#include "confirms.hpp"
#include "order.hpp"

namespace {

using namespace bench;

void send_with_twolane(const char* url, int count, int lines) {
  Order order = order_of<Line>(lines);
  std::promise<void> all_confirmed;
  int confirmed = 0;
  twolane::Bus bus({.url = url, .service = "bench"});
  bus.start();
  std::cout << "ready\n" << std::flush;

  Stopwatch stopwatch;
  stopwatch.start();
  for (int sent = 0; sent < count; ++sent) {
    order.order_id = "order-" + std::to_string(sent);
    // A failure shows when the driver counts the queue.
    bus.send_async(order, [&](const std::exception_ptr&) {
      if (++confirmed == count) all_confirmed.set_value();
    });
  }
  all_confirmed.get_future().wait();
  stopwatch.print(count);
  wait_for_the_driver();
}

void send_bare(const char* url, int count, int lines) {
  constexpr std::uint64_t most_unconfirmed = 2000;
  BareOrder order = order_of<BareLine>(lines);
  Client client(url);
  std::cout << "ready\n" << std::flush;

  Stopwatch stopwatch;
  stopwatch.start();
  Confirms confirms;
  for (int sent = 0; std::cmp_less(confirms.through(), count);) {
    client.cork(true);
    for (; sent < count && sent - confirms.through() < most_unconfirmed; ++sent) {
      order.order_id = "order-" + std::to_string(sent);
      client.publish(Order::topic, nlohmann::json(order).dump(), order.order_id);
    }
    client.cork(false);
    confirms.note(client.read());
  }
  stopwatch.print(count);
  client.close();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  (std::string_view(argv[2]) == "bare" ? send_bare : send_with_twolane)(argv[1], std::stoi(argv[3]),
                                                                        std::stoi(argv[4]));
}
