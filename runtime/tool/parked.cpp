#include "parked.hpp"

#include <algorithm>
#include <ctime>

#include "terminal.hpp"
#include "wire/names.hpp"

namespace twolane::tool {
namespace {

namespace header = detail::header;

bool allows(const std::vector<std::string>& values, std::string_view value) {
  return values.empty() || std::ranges::find(values, value) != values.end();
}

bool names_type(std::string_view type, const std::string& name) { return type == name || type.ends_with("::" + name); }

}  // namespace

Parked::Parked(const detail::Envelope& message)
    : id(message.properties.message_id),
      correlation_id(message.properties.correlation_id),
      topic(header_text(message.headers, header::routing_key).value_or("")),
      queue(header_text(message.headers, header::queue).value_or("")),
      category(header_text(message.headers, header::category).value_or("")),
      exception_type(header_text(message.headers, header::exception_type).value_or("")),
      exception_message(header_text(message.headers, header::exception_message).value_or("")),
      failed_at(header_text(message.headers, header::failed_at).value_or("")),
      note(header_text(message.headers, header::note).value_or("")),
      thrown_at(header_text(message.headers, header::thrown_at).value_or("")),
      stack(header_text(message.headers, header::stack).value_or("")),
      likely_business_rule(message.headers.contains(header::likely_business_rule)),
      attempts(header_integer(message.headers, header::attempts).value_or(0)),
      replays(header_integer(message.headers, header::replays).value_or(0)) {}

std::size_t fingerprint(const detail::Envelope& message) {
  const Parked parked(message);
  std::string parts = std::to_string(std::hash<std::string>()(message.body)) + ' ' + std::to_string(parked.replays);
  for (const std::string_view part : {parked.id, parked.correlation_id, parked.queue, parked.failed_at,
                                      parked.exception_type, parked.exception_message}) {
    parts.append(1, '\0').append(part);
  }
  return std::hash<std::string>()(parts);
}

bool selects(const Selection& selection, const Parked& parked) {
  const auto thrown = [&](const std::string& name) { return names_type(parked.exception_type, name); };
  return allows(selection.ids, parked.id) && allows(selection.correlation_ids, parked.correlation_id) &&
         allows(selection.topics, parked.topic) &&
         (selection.exceptions.empty() || std::ranges::any_of(selection.exceptions, thrown));
}

std::string age_of(std::string_view failed_at) {
  std::tm parts{};
  if (strptime(std::string(failed_at).c_str(), "%Y-%m-%dT%H:%M:%SZ", &parts) == nullptr) return "-";
  // The service's clock may be ahead of ours.
  const std::time_t seconds = std::max<std::time_t>(std::time(nullptr) - timegm(&parts), 0);
  constexpr std::time_t minute = 60;
  constexpr std::time_t hour = 60 * minute;
  constexpr std::time_t day = 24 * hour;
  if (seconds < 2 * minute) return std::to_string(seconds) + 's';
  if (seconds < 2 * hour) return std::to_string(seconds / minute) + 'm';
  if (seconds < 2 * day) return std::to_string(seconds / hour) + 'h';
  return std::to_string(seconds / day) + 'd';
}

std::string cell(std::string_view text, std::size_t limit) { return text.empty() ? "-" : printable(text, limit); }

}  // namespace twolane::tool
