// The contender: a twolane service on default settings, its log included.
//
// usage: bench_subscriber URL MODE COUNT WORKERS
//        bench_subscriber URL idle SUBSCRIPTIONS 1
// MODE is success, domain, large, failing, blocking, stuck, stuck_blocking, ordered_blocking or middleware.

#include <atomic>
#include <deque>
#include <future>
#include <thread>

#include <twolane/twolane.hpp>

#include "order.hpp"

namespace {

using namespace bench;
using namespace std::chrono_literals;

struct Idle {
  static inline std::string_view topic;
};
TWOLANE_JSON(Idle)

/// One of 1,000, scattered so that neighbours sometimes share one.
std::uint64_t key_of(const Reserve& command) { return std::hash<std::string>()(command.order_id) % 1000; }

void idle(const twolane::BusOptions& options, int subscriptions) {
  std::deque<std::string> topics;
  twolane::Bus bus(options);
  for (int number = 0; number < subscriptions; ++number) {
    Idle::topic = topics.emplace_back("idle.topic_" + std::to_string(number));
    bus.subscribe_event<Idle>([](const Idle&) {}, twolane::never_rejects);
  }
  bus.start();
  std::cout << "ready\n" << std::flush;
  wait_for_the_driver();
}

void work(const twolane::BusOptions& options, std::string_view mode, int count) {
  const bool rejects = mode == "domain";
  const bool fails = mode == "failing";
  const bool blocks = mode.ends_with("blocking");
  const bool sticks = mode.starts_with("stuck");
  const int healthy = count - (fails ? count / 100 : 0) - (sticks ? 1 : 0);

  Stopwatch stopwatch;
  std::once_flag started;
  std::atomic<int> handled = 0;
  std::promise<void> all_handled;
  const std::shared_future<void> finished = all_handled.get_future();

  twolane::Bus bus(options);
  for (int layer = 0; mode == "middleware" && layer < 3; ++layer) {
    bus.use([](twolane::Context&, twolane::Next next) { next(); });
  }
  const auto handler = [&](const Reserve& command) {
    std::call_once(started, [&] { stopwatch.start(); });
    if (fails && command.number % 100 == 0) throw twolane::InfrastructureError("the database is down");
    if (sticks && command.number == 0) return finished.wait();
    if (blocks) std::this_thread::sleep_for(5ms);
    if (++handled == healthy) all_handled.set_value();
    if (rejects) throw twolane::DomainError("insufficient_stock", "Not enough in stock");
  };
  const auto mapper = twolane::on_error([](const Reserve& command, const twolane::DomainError& error) {
    return Refused{command.order_id, error.code(), error.reason()};
  });
  if (mode == "large") {
    bus.subscribe_command<Order>([&](const Order&) { handler({}); }, twolane::never_rejects);
  } else if (mode.starts_with("ordered")) {
    bus.subscribe_command<Reserve>(handler, mapper, twolane::ordered_by(key_of));
  } else {
    bus.subscribe_command<Reserve>(handler, mapper);
  }
  bus.start();
  std::cout << "ready\n" << std::flush;
  finished.wait();
  bus.stop();
  stopwatch.print(healthy);
  wait_for_the_driver();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  const twolane::BusOptions options{.url = argv[1], .service = "bench", .concurrency = std::stoi(argv[4])};
  if (std::string_view(argv[2]) == "idle") {
    idle(options, std::stoi(argv[3]));
  } else {
    work(options, argv[2], std::stoi(argv[3]));
  }
}
