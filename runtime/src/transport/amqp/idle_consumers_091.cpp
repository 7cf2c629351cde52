#include <array>
#include <map>

#include "transport/amqp/connection.hpp"
#include "transport/amqp/idle_consumers.hpp"

namespace twolane::detail::amqp {
namespace {

class ConsumersWithoutCredit final : public IdleConsumers {
 public:
  explicit ConsumersWithoutCredit(State state) : connection_(std::move(state)) {}

  bool attach(const std::string& queue) override {
    // The broker ignores a credit that is not 64 bits wide.
    std::array<amqp_table_entry_t, 2> credit{{{bytes_of("credit"), {AMQP_FIELD_KIND_I64, {.i64 = 0}}},
                                              {bytes_of("drain"), {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 0}}}}};
    amqp_table_entry_t argument{bytes_of("x-credit"), {AMQP_FIELD_KIND_TABLE, {.table = {2, credit.data()}}}};
    try {
      const Channel channel = connection_.open_channel();
      connection_.call(channel, AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{0, 1, 0});
      connection_.call(
          channel, AMQP_BASIC_CONSUME_METHOD,
          amqp_basic_consume_t{0, bytes_of(queue), bytes_of("twolane-keeper"), 0, 0, 0, 0, {1, &argument}});
      queues_[channel] = queue;
      return true;
    } catch (const ChannelError&) {
      return false;
    }
  }

  std::vector<std::string> serve(const Bell& bell) override {
    std::vector<std::string> ended;
    while (const std::optional<Event> event = connection_.poll()) {
      if (std::holds_alternative<Delivered>(*event)) throw UnsupportedError("it delivers to a consumer with no credit");
      const Channel channel = std::visit([](const auto& each) { return each.channel; }, *event);
      if (auto queue = queues_.extract(channel)) ended.push_back(std::move(queue.mapped()));
      connection_.close_channel(channel);
    }
    if (ended.empty()) connection_.wait(std::chrono::seconds(1), &bell);
    return ended;
  }

  void close() override { connection_.close(); }

 private:
  Connection connection_;
  std::map<Channel, std::string> queues_;
};

}  // namespace

std::unique_ptr<IdleConsumers> idle_consumers_by_argument(State state) {
  return std::make_unique<ConsumersWithoutCredit>(std::move(state));
}

}  // namespace twolane::detail::amqp
