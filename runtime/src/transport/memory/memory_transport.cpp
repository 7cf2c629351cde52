#include "transport/memory/memory_transport.hpp"

#include <atomic>

#include <twolane/errors.hpp>

#include "wire/frame_size.hpp"

namespace twolane::detail {
namespace {

class MemoryTransport final : public Transport {
 public:
  explicit MemoryTransport(std::shared_ptr<MemoryBroker> broker) : broker_(std::move(broker)) {}
  ~MemoryTransport() override { close({}); }

  void connect(const std::function<bool()>& /*cancelled*/) override {}

  SourceId open(Source source) override {
    const std::lock_guard lock(mutex_);
    if (closed_) throw ConnectionError("the bus has stopped");
    return sources_.emplace_back(broker_->open(std::move(source)));
  }

  void bind(SourceId source, const std::string& topic) override { broker_->bind(source, topic); }
  void set_flow(SourceId source, bool push) override { broker_->set_flow(source, push); }
  void set_prefetch(SourceId source, int prefetch) override { broker_->set_prefetch(source, prefetch); }
  void return_all(SourceId source) override { broker_->return_all(source); }
  void count_other_consumers(SourceId source) override { broker_->count_other_consumers(source); }
  void sync() override { broker_->await_callbacks(); }
  std::optional<Delivery> fetch(SourceId source) override { return broker_->fetch(source); }
  void settle(const Receipt& receipt, Disposition disposition) override { broker_->settle(receipt, disposition); }
  bool holds(const Receipt& receipt) const override { return broker_->holds(receipt); }

  void publish(Publication&& publication) override {
    using Status = PublishResult::Status;
    if (closed_) {
      publication.done({Status::unconfirmed, "the bus has stopped"});
    } else if (broker_->publish(publication)) {
      publication.done({});
    } else {
      publication.done({Status::unroutable, "no queue takes it"});
    }
  }

  std::size_t header_room() const override { return detail::header_room(default_frame_size); }
  LinkState state() const override { return {.connected = !closed_}; }
  Clock::time_point now() const override { return broker_->now(); }

  void close(Clock::time_point /*deadline*/) override {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    for (const SourceId source : std::exchange(sources_, {})) {
      broker_->close(source);
    }
  }

 private:
  const std::shared_ptr<MemoryBroker> broker_;
  std::mutex mutex_;
  std::vector<SourceId> sources_;
  std::atomic<bool> closed_ = false;
};

}  // namespace

std::shared_ptr<Transport> make_memory_transport(std::shared_ptr<MemoryBroker> broker) {
  return std::make_shared<MemoryTransport>(std::move(broker));
}

}  // namespace twolane::detail
