// Runs the shop's services: all in one process, or one in each.

#include <algorithm>
#include <csignal>
#include <exception>
#include <iostream>
#include <list>
#include <set>
#include <string>

#include "gateway.hpp"
#include "narrator.hpp"
#include "orders.hpp"
#include "products.hpp"

namespace shop {
namespace {

constexpr std::string_view usage =
    "usage: shop URL SQLITE_FILE SERVICE...\n"
    "A SERVICE is gateway, orders or products. With the gateway, the shop takes six orders and exits.\n"
    "Without it, it serves until SIGINT or SIGTERM. Example: shop memory:// :memory: gateway orders products\n";

void place_orders(twolane::Bus& bus) {
  int number = 0;
  const auto order = [&](const Item& item, std::string_view story) {
    const std::string id = std::to_string(++number);
    std::cout << "\nOrder " << id << ": " << item.quantity << " x " << item.product << ". " << story << '\n';
    // A short correlation id reads better than the UUID that the bus would make.
    place_order(bus, {.order_id = "order-" + id, .cart = {item}}, "req-" + id);
  };
  order({"keyboard", 2}, "All goes well.");
  order({"monitor", 5}, "A business rule says no, and waiting would not change that.");
  order({"cable", 1}, "The database is down for a moment, so waiting helps.");
  order({"lamp", 1}, "The handler meets a bug, which needs a person.");
  order({"monitor", 1}, "It takes the last one, and then the same command is delivered again.");
  place_order(bus, {.order_id = "order-5", .cart = {{"monitor", 1}}}, "req-5");
  std::cout << "\nOrder 6: 1 x keyboard. It is to be paid later, and the payment never comes.\n";
  place_unpaid_order(bus, {.order_id = "order-6", .cart = {{"keyboard", 1}}, .pay_later = true}, "req-6");
}

void serve(const std::string& url, const std::string& database, const std::set<std::string>& services) {
  const bool has_gateway = services.contains("gateway");
  // Bus::run does this for a process with one bus. Blocked before any thread starts, so that all inherit it.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  if (!has_gateway) pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);

  // Before the buses, which drain in their destructors.
  Warehouse warehouse;
  std::list<twolane::Bus> buses;
  const auto add_bus = [&](const std::string& service, const std::shared_ptr<twolane::Tracer>& tracer) -> auto& {
    return buses.emplace_back(twolane::BusOptions{.url = url, .service = service, .tracer = tracer});
  };

  if (services.contains("products")) subscribe_products(add_bus("products", make_narrator()), warehouse, database);
  if (services.contains("orders")) subscribe_orders(add_bus("orders", make_narrator()), database);
  if (has_gateway) add_bus("gateway", nullptr);
  for (twolane::Bus& bus : buses) {
    bus.start();
  }

  if (has_gateway) {
    place_orders(buses.back());
  } else {
    std::cerr << "ready\n";
    int signal = 0;
    sigwait(&stop_signals, &signal);
  }
}

}  // namespace
}  // namespace shop

int main(int argc, char** argv) {
  const std::set<std::string> known{"gateway", "orders", "products"};
  const std::set<std::string> services(argv + std::min(argc, 3), argv + argc);
  if (services.empty() || !std::ranges::includes(known, services)) {
    std::cerr << shop::usage;
    return 2;
  }
  try {
    shop::serve(argv[1], argv[2], services);
  } catch (const std::exception& error) {
    std::cerr << "shop: " << error.what() << '\n';
    return 1;
  }
}
