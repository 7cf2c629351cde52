#include "schedule/queue_reader.hpp"

#include <algorithm>

#include "codec/text.hpp"

namespace twolane::detail {

Arrival QueueReader::arrival_of(Delivery&& delivery) const {
  const Subscriber* taker = queue_.taker_of(*delivery.message);
  return {std::move(delivery), taker != nullptr ? std::optional(taker->index) : std::nullopt};
}

int QueueReader::workers() const {
  int workers = 0;
  for (const Subscriber* subscriber : queue_.subscribers) {
    workers = std::min(workers + subscriber->workers, parts_.options.concurrency);
  }
  return workers;
}

void QueueReader::notice(Level level, const std::string& text) const {
  const std::string name = queue_.subscribers.size() == 1
                               ? "topic " + quote(queue_.subscribers.front()->subscription.topic)
                               : "queue " + quote(queue_.spec->name);
  parts_.reporter.notice(level, name + ": " + text);
}

}  // namespace twolane::detail
