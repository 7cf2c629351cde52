#include <array>
#include <ctime>

#include <twolane/errors.hpp>

#include "api/stop_signals.hpp"
#include "codec/text.hpp"
#include "commands.hpp"
#include "message_json.hpp"
#include "tap.hpp"
#include "terminal.hpp"
#include "wire/input.hpp"
#include "wire/names.hpp"

namespace twolane::tool {
namespace {

/// The wire does not say which topics are commands. A topic that is named is wanted; a pattern may cover any.
void check_watched(const std::string& topic, bool include_commands) {
  if (topic.find_first_of("*#") == std::string::npos) return detail::check_topic(topic);
  const std::string exchange = detail::exchange_of(topic);
  if (!(topic.ends_with(".*") || topic.ends_with(".#")) || exchange.find_first_of("*#") != std::string::npos) {
    throw ConfigurationError("bad pattern " + detail::quote(topic) +
                             ": only the last word can be * or #, as in \"products.*\"");
  }
  detail::check_topic(exchange + ".x");
  if (!include_commands) {
    throw ConfigurationError(
        detail::quote(topic) +
        " covers commands too, and the watcher's binding would hide an unroutable command from its sender. Name the "
        "topics, or add --include-commands");
  }
}

std::string clock_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  gmtime_r(&now, &parts);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

std::string watched_line(const detail::Envelope& message, bool as_json) {
  if (!as_json) {
    return clock_time() + "  " + cell(message.routing_key) + "  " + cell(detail::correlation_of(message).value_or("")) +
           "  " + body_line(message) + '\n';
  }
  Json json = message_json(message);
  json["seen_at"] = clock_time();
  return json_line(json);
}

}  // namespace

Exit watch_topics(const Invocation& invocation) {
  for (const std::string& topic : invocation.watched) {
    check_watched(topic, invocation.include_commands);
  }
  Client client(invocation);
  Tap tap(client);
  for (const std::string& topic : invocation.watched) {
    tap.bind(topic);
  }
  const detail::StopSignals signals;
  say("watching. While this queue is bound, a command on these topics that no service subscribes to gives its sender "
      "no error, and a rejection counts as heard");
  for (std::uint64_t shown = 0; (invocation.count == 0 || shown < invocation.count) && !signals.arrived();) {
    if (const auto message = tap.next()) {
      tap.print(watched_line(*message, invocation.json));
      ++shown;
    }
  }
  return Exit::done;
}

}  // namespace twolane::tool
