#include "transport/amqp/amqp_transport.hpp"

#include "transport/amqp/consumer.hpp"
#include "transport/amqp/keeper.hpp"
#include "transport/amqp/publisher.hpp"

namespace twolane::detail::amqp {
namespace {

class AmqpTransport final : public Transport {
 public:
  AmqpTransport(Settings settings, Notify notify)
      : settings_(std::move(settings)),
        keeper_(settings_, notify),
        publisher_(settings_, notify, [this](const QueueSpec& queue) { keeper_.on_declared(queue); }),
        consumer_(settings_, std::move(notify)) {}
  ~AmqpTransport() override { close({}); }

  void connect(const std::function<bool()>& cancelled) override { publisher_.connect(cancelled); }

  SourceId open(Source source) override {
    for (const std::string& topic : source.queue.topics) {
      publisher_.expect_taker(topic);
    }
    const QueueSpec queue = source.queue;
    const bool has_no_consumer = source.prefetch == 0;
    const SourceId id = consumer_.open(std::move(source));
    if (has_no_consumer && queue.declare && !queue.temporary) keeper_.keep(queue.name);
    return id;
  }

  void prepare(const std::vector<const QueueSpec*>& queues) override { consumer_.prepare(queues); }
  void bind(SourceId source, const std::string& topic) override { consumer_.bind(source, topic); }
  void keep_delay_queues() override { keeper_.keep_delay_queues(); }
  void set_flow(SourceId source, bool push) override { consumer_.set_flow(source, push); }
  void set_prefetch(SourceId source, int prefetch) override { consumer_.set_prefetch(source, prefetch); }
  void enforce_prefetch(SourceId source) override { consumer_.enforce_prefetch(source); }
  void return_all(SourceId source) override { consumer_.return_all(source); }
  void count_other_consumers(SourceId source) override { consumer_.count_other_consumers(source); }
  void sync() override { consumer_.sync(); }
  void pause() override { consumer_.pause(); }
  void resume() override { consumer_.set_paused(false); }
  std::optional<Delivery> fetch(SourceId source) override { return consumer_.fetch(source); }
  void awaits_confirms(const Receipt& receipt) override { consumer_.awaits_confirms(receipt); }
  void settle(const Receipt& receipt, Disposition disposition) override { consumer_.settle(receipt, disposition); }
  bool holds(const Receipt& receipt) const override { return consumer_.holds(receipt); }
  void publish(Publication&& publication) override { publisher_.publish(std::move(publication)); }
  std::size_t header_room() const override { return publisher_.header_room(); }

  LinkState state() const override {
    return {publisher_.connected() && consumer_.connected(), publisher_.blocked(), consumer_.queues_open(),
            publisher_.refusing()};
  }

  void close(Clock::time_point deadline) override {
    // In this order, so that the last confirms still lead to acks.
    std::call_once(closed_, [&] {
      publisher_.close();
      consumer_.close(deadline);
      keeper_.close();
    });
  }

 private:
  const Settings settings_;
  Keeper keeper_;
  Publisher publisher_;
  Consumer consumer_;
  std::once_flag closed_;
};

}  // namespace

std::shared_ptr<Transport> make_transport(Settings settings, Notify notify) {
  return std::make_shared<AmqpTransport>(std::move(settings), std::move(notify));
}

}  // namespace twolane::detail::amqp
