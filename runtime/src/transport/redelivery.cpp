#include "transport/redelivery.hpp"

#include <algorithm>

#include "wire/names.hpp"

namespace twolane::detail {

std::optional<int> returns_of(const QueueSpec& queue, const Headers& headers, bool redelivered) {
  // A classic queue passes on whatever counts the sender wrote.
  if (!redelivered || queue.type == QueueType::classic) return std::nullopt;
  // From 4.3 on, a nack or a consumer timeout raises only the second.
  const auto count =
      std::max(header_integer(headers, header::delivery_count), header_integer(headers, header::acquired_count));
  if (!count) return std::nullopt;
  return static_cast<int>(std::clamp<std::int64_t>(*count, 1, 1'000'000'000));
}

bool is_consumer_timeout(bool queue_exists, std::optional<Clock::duration> oldest) {
  // Another instance may have declared a deleted queue again already. No timeout in use is shorter than this.
  constexpr std::chrono::seconds shortest_timeout{1};
  return queue_exists && oldest >= shortest_timeout;
}

}  // namespace twolane::detail
