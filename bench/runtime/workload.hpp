#pragma once

// What every contender handles, and how it reports.

#include <chrono>
#include <ctime>
#include <iostream>
#include <limits>
#include <string>
#include <string_view>

#include <twolane/json.hpp>

namespace bench {

inline constexpr const char* exchange = "bench";
inline constexpr const char* work_queue = "bench/bench.reserve";
inline constexpr const char* rejection_queue = "bench-rejections";

struct Reserve {
  static constexpr std::string_view topic = "bench.reserve";
  std::string order_id;
  std::string product_id;
  int quantity = 0;
  /// Counts from zero.
  int number = 0;
  std::string note;
};
TWOLANE_JSON(Reserve, order_id, product_id, quantity, number, note)

struct Refused {
  static constexpr std::string_view topic = "bench.refused";
  std::string order_id;
  std::string code;
  std::string reason;
};
TWOLANE_JSON(Refused, order_id, code, reason)

/// 250 bytes.
inline std::string body_of(int number) {
  Reserve command{"order-" + std::to_string(number), "product-0001", 3, number, ""};
  command.note.assign(250 - nlohmann::json(command).dump().size(), 'x');
  return nlohmann::json(command).dump();
}

/// A contender ends when its standard input does, so that the driver can look at it in /proc.
inline void wait_for_the_driver() { std::cin.ignore(std::numeric_limits<std::streamsize>::max()); }

/// Wall time and this process's CPU time, from the first message until the broker has seen the last ack.
class Stopwatch {
 public:
  void start() {
    began_ = std::chrono::steady_clock::now();
    cpu_before_ = cpu_seconds();
  }

  void print(int messages) const {
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - began_;
    std::cout << nlohmann::json{{"rate", messages / took.count()},
                                {"seconds", took.count()},
                                {"cpu_us", (cpu_seconds() - cpu_before_) * 1e6 / messages}}
              << '\n'
              << std::flush;
  }

 private:
  static double cpu_seconds() {
    timespec used{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9;
  }

  std::chrono::steady_clock::time_point began_;
  double cpu_before_ = 0;
};

}  // namespace bench
