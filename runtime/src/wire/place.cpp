#include "wire/place.hpp"

#include <algorithm>

#include <twolane/fail_policy.hpp>

#include "wire/input.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

using std::chrono::milliseconds;

/// A wait may go on in another process, so its end is written by the system's clock.
milliseconds unix_time() {
  return std::chrono::floor<milliseconds>(std::chrono::system_clock::now().time_since_epoch());
}

}  // namespace

void write_place(Envelope& copy, const Place& place) {
  copy.headers[header::sequence] = place.sequence;
  if (place.wait.count() > 0) copy.headers[header::due] = (unix_time() + place.wait).count() + 1;
  copy.headers.erase(header::starts);
  if (place.suspect) copy.headers[header::starts] = place.starts;
}

std::optional<Place> read_place(const Envelope& copy) {
  const std::optional<std::int64_t> sequence = header_integer(copy.headers, header::sequence);
  if (!sequence || *sequence < 0 || *sequence > std::int64_t{1} << 62U) return std::nullopt;
  const milliseconds now = unix_time();
  const milliseconds due(header_integer(copy.headers, header::due).value_or(0));
  return Place{.sequence = *sequence,
               .wait = std::clamp(due, now, now + Retries::longest_wait) - now,
               .suspect = copy.headers.contains(header::starts),
               .starts = count_in(copy.headers, header::starts)};
}

}  // namespace twolane::detail
