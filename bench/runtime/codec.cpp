// The CPU time between bytes and a struct, against nlohmann's DOM with its own macro. Needs no broker.

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <map>
#include <string>
#include <vector>

#include <twolane/message.hpp>

// The same structs twice, so that each has one set of conversions.
#define BENCH_STRUCTS(JSON)                                     \
  struct Line {                                                 \
    std::string product_id;                                     \
    std::string name;                                           \
    int quantity = 0;                                           \
    double price = 0;                                           \
  };                                                            \
  JSON(Line, product_id, name, quantity, price)                 \
  struct Order {                                                \
    static constexpr std::string_view topic = "bench.order";    \
    std::string order_id;                                       \
    std::string customer_id;                                    \
    bool express = false;                                       \
    std::vector<Line> lines;                                    \
  };                                                            \
  JSON(Order, order_id, customer_id, express, lines)            \
  struct Reserve {                                              \
    static constexpr std::string_view topic = "bench.reserve";  \
    std::string order_id;                                       \
    std::string product_id;                                     \
    int quantity = 0;                                           \
    int number = 0;                                             \
    std::string note;                                           \
  };                                                            \
  JSON(Reserve, order_id, product_id, quantity, number, note)   \
  struct Readings {                                             \
    static constexpr std::string_view topic = "bench.readings"; \
    std::vector<std::int64_t> times;                            \
    std::vector<double> values;                                 \
  };                                                            \
  JSON(Readings, times, values)                                 \
  struct Stock {                                                \
    static constexpr std::string_view topic = "bench.stock";    \
    std::map<std::string, int> levels;                          \
  };                                                            \
  JSON(Stock, levels)

namespace ours {
BENCH_STRUCTS(TWOLANE_JSON)
}
namespace theirs {
BENCH_STRUCTS(NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE)
}

namespace {

std::string order_body(int lines, const std::string& name) {
  theirs::Order order{"6f9619ff-8b86-d011-b42d-00c04fc964ff", "customer-20417", true, {}};
  for (int line = 0; line < lines; ++line) {
    order.lines.push_back(
        {"product-" + std::to_string(1000 + line * 7), name, 1 + line % 12, (499 + line * 37 % 9000) / 100.0});
  }
  return nlohmann::json(order).dump();
}

double cpu_microseconds() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) * 1e6 + static_cast<double>(used.tv_nsec) / 1e3;
}

template <class Action>
double time_of(std::size_t repeats, const Action& action) {
  const double before = cpu_microseconds();
  for (std::size_t count = 0; count < repeats; ++count) {
    const auto result = action();
    asm volatile("" : : "r"(&result) : "memory");
  }
  return (cpu_microseconds() - before) / static_cast<double>(repeats);
}

/// The two take turns, and the median of each is printed.
template <class Ours, class Theirs>
void compare(const char* name, const char* direction, std::size_t size, const Ours& ours, const Theirs& theirs) {
  constexpr std::size_t rounds = 21;
  const std::size_t repeats = 1'000'000 / size;
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (std::size_t round = 0; round < rounds; ++round) {
    our_times.push_back(time_of(repeats, ours));
    their_times.push_back(time_of(repeats, theirs));
  }
  std::ranges::sort(our_times);
  std::ranges::sort(their_times);
  std::printf("%-20s %6zu B  %s  twolane %7.2f us  nlohmann %7.2f us  %5.1f times as fast\n", name, size, direction,
              our_times[rounds / 2], their_times[rounds / 2], their_times[rounds / 2] / our_times[rounds / 2]);
}

template <class Ours, class Theirs>
void measure(const char* name, const std::string& body) {
  const auto our_decode = [&] { return twolane::detail::decode<Ours>(body); };
  const auto their_decode = [&] { return nlohmann::json::parse(body).get<Theirs>(); };
  const Ours our_message = our_decode();
  const Theirs their_message = their_decode();
  const auto our_encode = [&] { return twolane::detail::encode(our_message, twolane::detail::MessageKind::event); };
  const auto their_encode = [&] { return nlohmann::json(their_message).dump(); };
  if (nlohmann::json::parse(our_encode().body) != nlohmann::json::parse(body)) throw std::logic_error("they differ");
  compare(name, "decode", body.size(), our_decode, their_decode);
  compare(name, "encode", body.size(), our_encode, their_encode);
}

}  // namespace

int main() {
  const theirs::Reserve flat{"order-1234", "product-0001", 3, 1234, std::string(159, 'x')};
  measure<ours::Reserve, theirs::Reserve>("flat", nlohmann::json(flat).dump());
  measure<ours::Order, theirs::Order>("order", order_body(2, "Blue mug"));
  measure<ours::Order, theirs::Order>("order", order_body(345, "Blue mug"));
  measure<ours::Order, theirs::Order>("order, with escapes", order_body(255, "Tasse \"Zoë\", 0,3 l\nbleu foncé"));

  theirs::Readings readings;
  theirs::Stock stock;
  for (int count = 1; count <= 1400; ++count) {
    stock.levels["sku-" + std::to_string(count * 7919)] = count;
    if (count > 770) continue;
    readings.times.push_back(1'798'755'307'000 + count);
    readings.values.push_back(count / 7.3);
  }
  measure<ours::Readings, theirs::Readings>("long numbers", nlohmann::json(readings).dump());
  measure<ours::Stock, theirs::Stock>("a map", nlohmann::json(stock).dump());
}
