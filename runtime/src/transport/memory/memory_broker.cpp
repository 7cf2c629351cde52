#include "transport/memory/memory_broker.hpp"

#include <algorithm>

#include <twolane/errors.hpp>

#include "codec/text.hpp"
#include "transport/redelivery.hpp"
#include "wire/names.hpp"

namespace twolane::detail {

MemoryBroker::MemoryBroker(Time time) : time_(time) {
  if (time == Time::real) thread_ = std::thread([this] { serve(); });
}

MemoryBroker::~MemoryBroker() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
    changed();
  }
  if (thread_.joinable()) thread_.join();
}

std::shared_ptr<MemoryBroker> MemoryBroker::named(const std::string& name) {
  // Two buses share nothing but a URL, so the names of brokers are global to the process.
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<MemoryBroker>> brokers;
  const std::lock_guard lock(mutex);
  std::erase_if(brokers, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<MemoryBroker> broker = brokers[name].lock();
  if (!broker) brokers[name] = broker = std::make_shared<MemoryBroker>(Time::real);
  return broker;
}

SourceId MemoryBroker::open(Source source) {
  const std::lock_guard lock(mutex_);
  const QueueSpec& queue = source.queue;
  if (!queue.declare && !queues_.contains(queue.name)) {
    throw ConnectionError("queue " + quote(queue.name) + " does not exist, and Queue::declare is false");
  }
  queues_[queue.name];
  for (const std::string& topic : queue.topics) {
    bindings_[topic].insert(queue.name);
  }
  changed();
  return readers_.emplace(next_number_++, Reader{std::move(source)}).first->first;
}

void MemoryBroker::bind(SourceId source, const std::string& topic) {
  const std::lock_guard lock(mutex_);
  if (readers_.contains(source)) bindings_[topic].insert(readers_.at(source).source.queue.name);
}

void MemoryBroker::set_flow(SourceId source, bool push) {
  const std::lock_guard lock(mutex_);
  if (readers_.contains(source)) readers_.at(source).push = push;
  changed();
}

void MemoryBroker::set_prefetch(SourceId source, int prefetch) {
  const std::lock_guard lock(mutex_);
  if (readers_.contains(source)) readers_.at(source).source.prefetch = prefetch;
  changed();
}

void MemoryBroker::return_all(SourceId source) {
  const std::lock_guard lock(mutex_);
  if (!readers_.contains(source)) return;
  readers_.at(source).push = false;
  give_back_all(readers_.at(source));
}

void MemoryBroker::count_other_consumers(SourceId source) {
  const std::lock_guard lock(mutex_);
  if (readers_.contains(source)) readers_.at(source).wants_count = true;
  changed();
}

std::optional<Delivery> MemoryBroker::fetch(SourceId source) {
  const std::lock_guard lock(mutex_);
  const auto reader = readers_.find(source);
  if (reader == readers_.end() || queues_[reader->second.source.queue.name].empty()) return std::nullopt;
  return take(source, reader->second);
}

void MemoryBroker::settle(const Receipt& receipt, Disposition disposition) {
  const std::lock_guard lock(mutex_);
  const auto found = readers_.find(receipt.source);
  if (found == readers_.end() || found->second.generation != receipt.generation) return;
  Reader& reader = found->second;
  const auto message = reader.unacknowledged.find(receipt.tag);
  if (message == reader.unacknowledged.end()) return;
  if (disposition == Disposition::requeue) {
    give_back(reader, message);
  } else {
    reader.unacknowledged.erase(message);
  }
  changed();
}

bool MemoryBroker::holds(const Receipt& receipt) const {
  const std::lock_guard lock(mutex_);
  return readers_.contains(receipt.source) && readers_.at(receipt.source).generation == receipt.generation;
}

void MemoryBroker::close(SourceId source) {
  const std::lock_guard no_callbacks(callback_mutex_);
  const std::lock_guard lock(mutex_);
  Reader& reader = readers_.at(source);
  give_back_all(reader);
  if (const QueueSpec& queue = reader.source.queue; queue.temporary) {
    queues_.erase(queue.name);
    for (auto& binding : bindings_) {
      binding.second.erase(queue.name);
    }
  }
  readers_.erase(source);
  changed();
}

bool MemoryBroker::publish(const Publication& publication) {
  const std::lock_guard lock(mutex_);
  const Envelope& message = publication.message;
  changed();
  if (publication.delay) {
    delayed_.emplace(locked_now() + publication.delay->wait, Delayed{message, *publication.delay});
    return true;
  }
  if (!message.exchange.empty()) return route(message);
  const QueueSpec& queue = *publication.queue;
  if (!queue.declare && !queues_.contains(queue.name)) return false;
  queues_[queue.name].emplace(next_number_++, Stored{message});
  return true;
}

Clock::time_point MemoryBroker::now() const {
  if (time_ == Time::real) return Clock::now();
  const std::lock_guard lock(mutex_);
  return manual_now_;
}

bool MemoryBroker::pump() {
  const std::lock_guard callbacks(callback_mutex_);
  std::map<Reader*, std::vector<Delivery>> batches;
  std::vector<Reader*> backlogs;
  std::map<Reader*, int> counts;
  {
    const std::lock_guard lock(mutex_);
    while (!delayed_.empty() && delayed_.begin()->first <= locked_now()) {
      end_delay(std::move(delayed_.extract(delayed_.begin()).mapped()));
    }
    // One each in turn, so that the readers of a queue share it.
    for (bool pushed = true; std::exchange(pushed, false);) {
      for (auto& [id, reader] : readers_) {
        const bool has_room = reader.push && std::cmp_less(reader.unacknowledged.size(), reader.source.prefetch);
        if (!has_room || queues_[reader.source.queue.name].empty()) continue;
        if (reader.source.queue.single_active_consumer && first_reader_of(reader.source.queue.name) != &reader)
          continue;
        batches[&reader].push_back(take(id, reader));
        pushed = true;
      }
    }
    for (auto& [id, reader] : readers_) {
      if (reader.source.on_backlog && !queues_[reader.source.queue.name].empty()) backlogs.push_back(&reader);
      if (!std::exchange(reader.wants_count, false)) continue;
      const std::string& queue = reader.source.queue.name;
      const auto reads_it = [&](const auto& each) {
        return each.second.push && each.second.source.queue.name == queue;
      };
      counts[&reader] = static_cast<int>(std::ranges::count_if(readers_, reads_it)) - (reader.push ? 1 : 0);
    }
  }
  for (auto& [reader, deliveries] : batches) {
    reader->source.on_deliveries(deliveries);
  }
  for (const Reader* reader : backlogs) {
    reader->source.on_backlog();
  }
  for (const auto& [reader, count] : counts) {
    reader->source.on_other_consumers(count);
  }
  return !batches.empty();
}

void MemoryBroker::advance(Clock::duration duration) {
  const std::lock_guard lock(mutex_);
  manual_now_ += duration;
}

std::optional<Clock::time_point> MemoryBroker::next_due(bool only_retries) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [due, delayed] : delayed_) {
    if (!only_retries || delayed.route.kind == DelayRoute::Kind::retry) return due;
  }
  return std::nullopt;
}

void MemoryBroker::tap(std::function<bool(const Envelope&)> observer) {
  const std::lock_guard lock(mutex_);
  tap_ = std::move(observer);
}

std::vector<Envelope> MemoryBroker::peek(const std::string& queue) const {
  const std::lock_guard lock(mutex_);
  std::vector<Envelope> messages;
  if (const auto found = queues_.find(queue); found != queues_.end()) {
    for (const auto& entry : found->second) {
      messages.push_back(entry.second.message);
    }
  }
  return messages;
}

Clock::time_point MemoryBroker::locked_now() const { return time_ == Time::real ? Clock::now() : manual_now_; }

bool MemoryBroker::route(const Envelope& message) {
  const bool tapped = tap_ && tap_(message);
  const std::set<std::string>& takers = bindings_[message.routing_key];
  for (const std::string& queue : takers) {
    queues_[queue].emplace(next_number_++, Stored{message});
  }
  return tapped || !takers.empty();
}

void MemoryBroker::end_delay(Delayed&& delayed) {
  const auto& [message, way] = delayed;
  const bool is_retry = way.kind == DelayRoute::Kind::retry;
  const std::string queue = is_retry ? way.target : DelayNames(way.service).due();
  if (!is_retry && first_reader_of(queue) == nullptr) {
    Envelope onward = message;
    onward.exchange = exchange_of(way.target);
    if (route(onward) || way.kind == DelayRoute::Kind::event) return;
  }
  queues_[queue].emplace(next_number_++, Stored{message});
}

const MemoryBroker::Reader* MemoryBroker::first_reader_of(const std::string& queue) const {
  for (const auto& [id, reader] : readers_) {
    if (reader.push && reader.source.queue.name == queue) return &reader;
  }
  return nullptr;
}

Delivery MemoryBroker::take(SourceId id, Reader& reader) {
  Messages& queue = queues_[reader.source.queue.name];
  const auto& [tag, stored] = *reader.unacknowledged.insert(queue.extract(queue.begin())).position;
  Delivery delivery{
      std::make_unique<Envelope>(stored.message), {id, reader.generation, tag}, stored.returns > 0, locked_now()};
  if (delivery.redelivered) delivery.message->headers[header::delivery_count] = stored.returns;
  delivery.returns = returns_of(reader.source.queue, delivery.message->headers, delivery.redelivered);
  return delivery;
}

void MemoryBroker::give_back(Reader& reader, Messages::iterator message) {
  ++message->second.returns;
  queues_[reader.source.queue.name].insert(reader.unacknowledged.extract(message));
}

void MemoryBroker::give_back_all(Reader& reader) {
  while (!reader.unacknowledged.empty()) {
    give_back(reader, reader.unacknowledged.begin());
  }
  ++reader.generation;
  changed();
}

void MemoryBroker::changed() {
  if (!std::exchange(changed_, true)) wake_.notify_one();
}

void MemoryBroker::serve() {
  std::unique_lock lock(mutex_);
  while (!closing_) {
    changed_ = false;
    lock.unlock();
    pump();
    lock.lock();
    const auto due = delayed_.empty() ? Clock::now() + std::chrono::hours(1) : delayed_.begin()->first;
    wake_.wait_until(lock, due, [this] { return changed_; });
  }
}

}  // namespace twolane::detail
