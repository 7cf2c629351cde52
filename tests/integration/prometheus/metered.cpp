// A service with metrics and with its log in spdlog. Each command says how it is to end.
// It prints its port, and then, for each line of input, lets one held handler go.

#include <iostream>
#include <semaphore>
#include <thread>

#include <prometheus/exposer.h>
#include <spdlog/spdlog.h>

#include <twolane/prometheus.hpp>
#include <twolane/twolane.hpp>

namespace {

struct Work {
  static constexpr std::string_view topic = "metered.work";
  std::string end;
  std::string code;
};
TWOLANE_JSON(Work, end, code)

struct Query {
  static constexpr std::string_view topic = "metered.query";
  bool fail = false;
};
TWOLANE_JSON(Query, fail)

struct Loan {
  static constexpr std::string_view topic = "metered.loan";
  int amount = 0;
};
TWOLANE_JSON(Loan, amount)

struct Busy : std::exception {};

std::shared_ptr<twolane::Observer> log_to_spdlog() {
  return twolane::log_to([](twolane::Level level, std::string_view line) {
    switch (level) {
      case twolane::Level::info:
        return spdlog::info("{}", line);
      case twolane::Level::warning:
        return spdlog::warn("{}", line);
      case twolane::Level::error:
        return spdlog::error("{}", line);
    }
  });
}

void subscribe(twolane::Bus& bus, std::counting_semaphore<>& gate) {
  constexpr std::chrono::milliseconds at_once{0};
  bus.subscribe_command<Work>(
      [&gate](const Work& work) {
        if (work.end == "hold") {
          gate.acquire();
          std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        if (work.end == "reject") throw twolane::DomainError(work.code, "no");
        if (work.end == "garble") throw twolane::DomainError("\xff" + std::string(5000, 'x'), "no");
        if (work.end == "transient") throw twolane::InfrastructureError("down");
        if (work.end == "semi-transient") throw Busy();
      },
      twolane::on_error(twolane::generic_rejection),
      twolane::FailPolicy()
          .semi_transient<Busy>()
          .transient_retries({2, at_once})
          .semi_transient_retries({1, at_once}));
  bus.subscribe_command<Loan>(
      [&bus](const Loan& loan) {
        if (loan.amount <= 100) return;
        bus.send(Loan{1});
        throw std::runtime_error("over the credit limit");
      },
      twolane::never_rejects, twolane::FailPolicy().transient_retries({2, std::chrono::milliseconds(50)}));
  bus.subscribe_command<Query>(
      [](const Query& query) {
        if (query.fail) throw twolane::InfrastructureError("down");
      },
      twolane::never_rejects, twolane::FailPolicy().circuit_breaker({2, std::chrono::hours(1)}));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: metered URL ADDRESS\n";
    return 2;
  }
  const std::string url = argv[1];
  const std::string address = argv[2];
  std::counting_semaphore<> gate(0);

  const auto metrics = std::make_shared<twolane::PrometheusMetrics>();
  twolane::Bus bus({.url = url, .service = "products", .observer = twolane::all_of({log_to_spdlog(), metrics})});
  const auto watch = metrics->watch(bus);

  prometheus::Exposer exposer(address);  // such as "127.0.0.1:9464"
  exposer.RegisterCollectable(metrics);

  subscribe(bus, gate);
  bus.start();
  std::cout << exposer.GetListeningPorts().front() << '\n' << std::flush;
  for (std::string line; std::getline(std::cin, line);) {
    gate.release();
  }
}
