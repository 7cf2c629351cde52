#include "wire/delay.hpp"

#include <algorithm>

#include <twolane/fail_policy.hpp>

#include "wire/copies.hpp"
#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::detail {

using std::chrono::milliseconds;

const std::vector<milliseconds>& delay_levels() {
  // With these, every digit is one level or two, and the usual waits, such as 2 s and 60 s, are one.
  static const std::vector<milliseconds> levels = [] {
    std::vector<milliseconds> all;
    for (milliseconds power(1'000'000'000); power.count() >= 10; power /= 10) {
      for (const int digit : {6, 3, 2, 1}) {
        if (digit * power <= Retries::longest_wait) all.push_back(digit * power);
      }
    }
    return all;
  }();
  return levels;
}

std::vector<milliseconds> levels_for(milliseconds wait) {
  milliseconds unit(10);
  while (unit * 10 <= wait / 200) {
    unit *= 10;
  }
  milliseconds left = (std::max(wait, unit) + unit - milliseconds(1)) / unit * unit;
  std::vector<milliseconds> levels;
  for (const milliseconds level : delay_levels()) {
    if (level > left) continue;
    levels.push_back(level);
    left -= level;
  }
  return levels;
}

std::string next_level_header(std::optional<milliseconds> level) {
  return header::delay_prefix + (level ? "after-" + level_text(level) : "first");
}

std::string level_text(std::optional<milliseconds> level) { return level ? std::to_string(level->count()) : "done"; }

std::string DelayNames::sending(const std::string& topic) const {
  const std::string prefix = entry + "/to/";
  return prefix + (prefix.size() + topic.size() <= max_short_string ? topic : as_guid(topic));
}

const char* target_header(DelayRoute::Kind kind) {
  if (kind == DelayRoute::Kind::retry) return header::delay_queue;
  return kind == DelayRoute::Kind::command ? header::delay_command : header::delay_event;
}

void enter_delay(Envelope& message, const DelayRoute& route) {
  std::erase_if(message.headers, [](const auto& entry) { return is_of_a_delay(entry.first); });
  std::optional<milliseconds> previous;
  for (const milliseconds level : levels_for(route.wait)) {
    message.headers[next_level_header(previous)] = level_text(level);
    previous = level;
  }
  message.headers[next_level_header(previous)] = level_text(std::nullopt);
  message.headers[target_header(route.kind)] = route.target;
  message.exchange = DelayNames(route.service).entry;
}

}  // namespace twolane::detail
