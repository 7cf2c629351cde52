#include <fstream>
#include <iostream>

#include "sales.hpp"

namespace {

/// Stands in for a remote service: move the file away, and fraud detection is down.
bool is_listed(const std::string& path, const std::string& customer) {
  std::ifstream list(path);
  if (!list) throw sales::FraudDetectionUnavailable("cannot read " + path);
  for (std::string line; std::getline(list, line);) {
    if (line == customer) return true;
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) {
    std::cerr << "usage: sales AMQP_URL POSTGRESQL_URL FILE_OF_BARRED_CUSTOMERS\n";
    return 2;
  }
  try {
    sales::create_tables(argv[2]);
    twolane::Bus bus({.url = argv[1], .service = "sales", .concurrency = 4});
    sales::subscribe(bus, argv[2], [path = argv[3]](const std::string& customer) { return is_listed(path, customer); });
    bus.run();
  } catch (const std::exception& error) {
    std::cerr << "sales: " << error.what() << '\n';
    return 1;
  }
}
