#pragma once

// What interfaces.cpp and its baseline, bare_interfaces.cpp, have in common.

#include <algorithm>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "workload.hpp"

namespace bench {

using Clock = std::chrono::steady_clock;

struct Reserved {
  static constexpr std::string_view topic = "bench.reserved";
  std::string order_id;
  std::string note;
};
TWOLANE_JSON(Reserved, order_id, note)

/// From the command line: `URL MODE COUNT [NAME=NUMBER]...`.
struct Task {
  std::string url;
  int count = 0;
  std::map<std::string, int> numbers = {};

  int operator[](const std::string& name) const { return numbers.at(name); }
};

inline int run_mode(int argc, char** argv, const std::map<std::string, std::function<void(const Task&)>>& modes) {
  if (argc < 4 || !modes.contains(argv[2])) return 2;
  Task task{argv[1], std::stoi(argv[3])};
  for (const std::string& word : std::vector<std::string>(argv + 4, argv + argc)) {
    task.numbers[word.substr(0, word.find('='))] = std::stoi(word.substr(word.find('=') + 1));
  }
  modes.at(argv[2])(task);
  wait_for_the_driver();
  return 0;
}

inline void say_ready() { std::cout << "ready\n" << std::flush; }

/// Its JSON has about that many bytes.
inline Reserve command_of(int number, int bytes) {
  constexpr int other_members = 90;
  return {"order-" + std::to_string(number), "product-0001", 3, number, std::string(bytes - other_members, 'x')};
}

/// Times `work(thread, count)` on that many threads, which share the task's count.
inline void time_threads(const Task& task, int threads, const std::function<void(int, int)>& work) {
  say_ready();
  Stopwatch stopwatch;
  stopwatch.start();
  {
    std::vector<std::jthread> running;
    running.reserve(threads);
    for (int thread = 0; thread < threads; ++thread) {
      running.emplace_back(work, thread, task.count / threads + (thread < task.count % threads ? 1 : 0));
    }
  }
  stopwatch.print(task.count);
}

/// How long after their time some numbered messages arrive.
class Lateness {
 public:
  explicit Lateness(int count) : due_(count) {}

  bool is_expected(int number) const { return due_[number] != Clock::time_point(); }
  void expect(int number, std::chrono::milliseconds wait) { due_[number] = Clock::now() + wait; }

  /// True for the last.
  bool arrived(int number) {
    late_.push_back(std::chrono::duration<double>(Clock::now() - due_[number]).count());
    return late_.size() == due_.size();
  }

  void print() {
    std::ranges::sort(late_);
    std::cout << nlohmann::json{{"least_late_s", late_.front()},
                                {"median_late_s", late_[late_.size() / 2]},
                                {"most_late_s", late_.back()}}
              << '\n'
              << std::flush;
  }

 private:
  std::vector<Clock::time_point> due_;
  std::vector<double> late_;
};

}  // namespace bench
