#include "intake/quarantine.hpp"

#include <algorithm>

#include "wire/input.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

int returns_of(const Delivery& delivery) {
  return delivery.redelivered ? std::clamp(delivery.returns.value_or(1), 1, 1000) : 0;
}

int recorded_starts(const Envelope& message) {
  return is_own_copy(message) ? std::min(count_in(message.headers, header::starts), 1000) : 0;
}

}  // namespace

bool counts_returns(const QueueSpec& queue) { return queue.declare && queue.type == QueueType::quorum; }

bool is_suspect(const Delivery& delivery, bool queue_counts_returns) {
  if (recorded_starts(*delivery.message) > 0) return true;
  if (!delivery.redelivered) return false;
  // In a queue that does not count redeliveries, the header is whatever the sender wrote.
  return !queue_counts_returns || delivery.returns.value_or(0) <= 0 || returns_of(delivery) >= returns_to_suspect;
}

bool may_return_in_place(const Delivery& delivery, bool queue_counts_returns, bool order_matters) {
  if (queue_counts_returns) return returns_of(delivery) + 1 < returns_to_suspect;
  return order_matters && !delivery.redelivered;
}

int unfinished_starts(const Delivery& delivery) { return recorded_starts(*delivery.message) + returns_of(delivery); }

}  // namespace twolane::detail
