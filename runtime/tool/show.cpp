#include <algorithm>

#include "codec/text.hpp"
#include "commands.hpp"
#include "message_json.hpp"
#include "spool.hpp"
#include "terminal.hpp"
#include "walk.hpp"
#include "wire/names.hpp"

namespace twolane::tool {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string value_text(const Json& value) {
  return printable(value.is_string() ? value.get<std::string>()
                                     : value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

Rows failure_rows(const Parked& parked) {
  Rows rows;
  const auto add = [&](const char* name, std::string_view text) {
    if (!text.empty()) rows.push_back({name, printable(text)});
  };
  add("id", parked.id);
  add("correlation id", parked.correlation_id);
  add("topic", parked.topic);
  add("queue", parked.queue);
  if (!parked.failed_at.empty()) {
    add("failed at", std::string(parked.failed_at) + " (" + age_of(parked.failed_at) + " ago)");
  }
  add("attempts", std::to_string(parked.attempts));
  if (parked.replays > 0) add("replays", std::to_string(parked.replays));
  add("category", parked.category);
  add("exception", parked.exception_type);
  add("what", parked.exception_message);
  add("thrown at", parked.thrown_at);
  add("note", parked.note);
  return rows;
}

/// The properties and headers that `failure_rows` has not shown.
Rows other_rows(const detail::Envelope& message) {
  namespace header = detail::header;
  Rows rows;
  const Json properties = properties_json(message.properties);
  for (const auto& [name, value] : properties.items()) {
    if (name != "message_id" && name != "correlation_id") rows.push_back({"  " + name, value_text(value)});
  }
  const auto shown = {
      header::routing_key,      header::queue, header::failed_at,      header::attempts,  header::replays,
      header::category,         header::note,  header::exception_type, header::thrown_at, header::stack,
      header::exception_message};
  for (const auto& [name, value] : message.headers) {
    if (std::ranges::find(shown, name) != shown.end()) continue;
    rows.push_back({"  " + printable(name), value_text(header_json(value))});
  }
  return rows;
}

/// So that no line of a message can pass for one of ours.
std::string indented(std::string_view lines) {
  std::string text;
  while (!lines.empty()) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    text.append("  ").append(printable(line)).append("\n");
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  }
  return text;
}

std::string body_text(const detail::Envelope& message) {
  const std::optional<std::string> decoded = decoded_body(message);
  const std::string_view body = decoded ? *decoded : message.body;
  std::string size = "body, " + std::to_string(message.body.size()) + " bytes";
  if (decoded) size += ", " + std::to_string(body.size()) + " when decoded";
  return is_utf8(body) ? size + '\n' + indented(body) : size + ", not UTF-8, in base64\n" + indented(base64(body));
}

std::string whole_text(const detail::Envelope& message) {
  const Parked parked(message);
  const std::string stack = parked.stack.empty() ? "" : "\nstack at the throw\n" + indented(parked.stack);
  return table(failure_rows(parked)) + stack + "\nproperties and headers\n" + table(other_rows(message)) + '\n' +
         body_text(message);
}

}  // namespace

Exit show_errors(const Invocation& invocation) {
  Spool output;
  std::uint64_t found = 0;
  {
    Client client(invocation);
    browse(client, invocation, [&](const detail::Envelope& message) {
      if (found++ > 0 && !invocation.json) output.add("\n---\n\n");
      output.add(invocation.json ? json_line(parked_json(message)) : whole_text(message));
    });
  }
  if (found == 0) {
    throw Failure("no message in " + detail::error_queue_name(invocation.service) + " has the id " +
                  detail::quote(invocation.selection.ids.front()) + "; errors list --each shows the ids");
  }
  output.print_all();
  if (found > 1) say(messages(found) + " share this id");
  return Exit::done;
}

}  // namespace twolane::tool
