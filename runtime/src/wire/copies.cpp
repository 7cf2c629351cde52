#include "wire/copies.hpp"

#include <algorithm>
#include <array>
#include <ctime>

#include "codec/text.hpp"
#include "wire/frame_size.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

/// These headers describe earlier deliveries. The broker acts on some of them, differently in each version.
bool is_outdated(std::string_view name) {
  for (const char* outdated :
       {header::sequence,       header::due,      "x-acquired-count",           "BCC",
        header::delivery_count, header::attempts, header::transient_retries,    header::semi_transient_retries,
        header::starts,         header::category, header::exception_type,       header::exception_message,
        header::failed_at,      header::note,     header::same_failure,         header::failing_since,
        header::thrown_at,      header::stack,    header::likely_business_rule, header::given_id}) {
    if (name == outdated) return true;
  }
  return is_of_a_delay(name);
}

/// Kept as they were, `user_id` would close the channel, `expiration` would drop the copy, and `CC` would send it to
/// other queues.
void disarm(Envelope& copy) {
  const auto set_aside = [&](const char* name, HeaderValue value) {
    copy.headers[std::string(header::original_prefix) + name] = std::move(value);
  };
  Properties& properties = copy.properties;
  if (!properties.user_id.empty()) set_aside("user-id", std::exchange(properties.user_id, {}));
  if (!properties.expiration.empty()) set_aside("expiration", std::exchange(properties.expiration, {}));
  if (auto cc = copy.headers.extract("CC")) set_aside("cc", std::move(cc.mapped()));
}

Envelope readdressed(Envelope copy, std::string destination) {
  std::erase_if(copy.headers, [](const auto& entry) { return is_outdated(entry.first); });
  disarm(copy);
  copy.exchange.clear();
  copy.routing_key = std::move(destination);
  return copy;
}

Envelope copy_of(const Envelope& input, int attempts, std::string_view work_queue, std::string destination) {
  Envelope copy = readdressed(input, std::move(destination));
  copy.headers[header::queue] = work_queue;
  copy.headers[header::exchange] = input.exchange;
  copy.headers[header::routing_key] = input.routing_key;
  copy.headers[header::attempts] = attempts;
  return copy;
}

std::string utc_now() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

}  // namespace

bool is_of_a_delay(std::string_view name) {
  return name == "x-death" || name.starts_with("x-first-death-") || name.starts_with("x-last-death-") ||
         name.starts_with(header::delay_prefix);
}

Envelope relayed_copy(Envelope due, std::string exchange, std::string routing_key, std::size_t room) {
  std::erase_if(due.headers, [&](const auto& entry) {
    // A retry keeps its history. A command that was parked and replayed must not pass its history to its receiver.
    const bool of_a_parking =
        !exchange.empty() && (is_outdated(entry.first) || entry.first == header::queue ||
                              entry.first == header::exchange || entry.first == header::routing_key);
    return of_a_parking || is_of_a_delay(entry.first) || entry.first == header::delivery_count;
  });
  due.exchange = std::move(exchange);
  due.routing_key = std::move(routing_key);
  cut_headers_to_fit(due, room);
  return due;
}

Envelope waiting_copy(const Envelope& input, const History& history, std::string_view work_queue,
                      std::string destination, std::size_t room) {
  Envelope copy = copy_of(input, history.attempts, work_queue, std::move(destination));
  copy.headers[header::transient_retries] = history.transient_retries;
  copy.headers[header::semi_transient_retries] = history.semi_transient_retries;
  if (history.starts > 0) copy.headers[header::starts] = history.starts;
  if (history.given_id) copy.headers[header::given_id] = true;
  if (history.same_failure != 0) {
    copy.headers[header::same_failure] = history.same_failure;
    copy.headers[header::failing_since] = history.failing_since;
  }
  cut_headers_to_fit(copy, room);
  return copy;
}

Envelope parked_copy(const Envelope& input, std::string_view work_queue, const Report& report, std::size_t room) {
  Envelope copy = copy_of(input, report.attempt, work_queue, error_queue_name(report.service));
  const std::size_t text_limit = std::min<std::size_t>(4096, room / 8);
  copy.headers[header::category] = to_string(report.category.value_or(Category::persistent));
  copy.headers[header::exception_type] = clipped(report.exception_type, text_limit / 4);
  copy.headers[header::exception_message] = clipped(report.exception_message, text_limit);
  copy.headers[header::failed_at] = utc_now();
  if (!report.note.empty()) copy.headers[header::note] = clipped(report.note, text_limit / 4);
  if (!report.thrown_at.empty()) copy.headers[header::thrown_at] = clipped(report.thrown_at, text_limit / 4);
  if (!report.stack.empty()) copy.headers[header::stack] = clipped(report.stack, text_limit);
  if (report.likely_business_rule) copy.headers[header::likely_business_rule] = true;
  cut_headers_to_fit(copy, room);
  return copy;
}

Envelope unchanged_copy(Envelope message, std::string queue, std::size_t room) {
  message.headers.erase("BCC");
  disarm(message);
  message.exchange.clear();
  message.routing_key = std::move(queue);
  cut_headers_to_fit(message, room);
  return message;
}

Envelope replayed_copy(Envelope parked, std::string work_queue, std::size_t room) {
  const auto replays =
      std::clamp<std::int64_t>(header_integer(parked.headers, header::replays).value_or(0), 0, 1 << 30);
  Envelope copy = readdressed(std::move(parked), std::move(work_queue));
  copy.headers[header::replays] = replays + 1;
  cut_headers_to_fit(copy, room);
  return copy;
}

}  // namespace twolane::detail
