#include <algorithm>
#include <iostream>
#include <iterator>

#include <twolane/errors.hpp>
#include <twolane/events.hpp>

#include "codec/text.hpp"
#include "commands.hpp"
#include "message_json.hpp"
#include "tap.hpp"
#include "terminal.hpp"
#include "wire/ids.hpp"
#include "wire/input.hpp"
#include "wire/names.hpp"
#include "wire/outgoing.hpp"

namespace twolane::tool {
namespace {

/// A handler's messages go out together, so the others are close behind the first.
constexpr std::chrono::milliseconds wait_for_siblings{200};

/// What tells this command's answers from others.
struct Asked {
  std::string request_id;
  std::string correlation_id;

  bool answered_by(const detail::Envelope& event) const {
    if (const auto id = header_text(event.headers, detail::header::request_id)) return id == request_id;
    // A service on another library passes on the correlation id and nothing else.
    return !event.headers.contains(detail::header::causation_id) && detail::correlation_of(event) == correlation_id;
  }
};

detail::Envelope command_of(const Invocation& invocation) {
  detail::check_subscribed_topic(invocation.topic);
  for (const std::string& topic : invocation.expected) {
    detail::check_topic(topic);
    if (topic == invocation.topic) throw ConfigurationError("--expect names an event, not the command itself");
  }
  std::string body = invocation.body;
  if (body == "-") body.assign(std::istreambuf_iterator<char>(std::cin), {});
  try {
    detail::parse_body(body);
  } catch (const CodecError& error) {
    throw ConfigurationError(std::string("bad body: ") + error.what());
  }
  return detail::first_message(
      {detail::MessageKind::command, invocation.topic, detail::json_content_type, std::move(body)},
      {.correlation_id = invocation.correlation_id});
}

void listen_for_answers(Tap& tap, const Invocation& invocation, const Asked& asked) {
  tap.bind(invocation.topic + std::string(detail::rejected_suffix));
  tap.bind(invocation.topic + std::string(detail::faulted_suffix));
  for (const std::string& topic : invocation.expected) {
    tap.bind(topic);
  }
  if (invocation.expected.empty()) tap.bind_consequences(detail::exchange_of(invocation.topic), asked.request_id);
}

/// A rejection is any event with a code and a reason, whatever its topic.
struct AnyRejection {
  std::string code;
  std::string reason;
};
TWOLANE_JSON(AnyRejection, code, reason)

Exit meaning_of(const detail::Envelope& event) {
  if (event.routing_key.ends_with(detail::faulted_suffix)) return Exit::faulted;
  if (event.routing_key.ends_with(detail::rejected_suffix)) return Exit::rejected;
  try {
    detail::decode<AnyRejection>(decoded_body(event).value_or(event.body));
    return Exit::rejected;
  } catch (const CodecError&) {
    return Exit::done;
  }
}

const char* outcome_name(Exit exit) {
  if (exit == Exit::rejected) return "rejected";
  if (exit == Exit::faulted) return "faulted";
  return exit == Exit::timed_out ? "timed_out" : "answered";
}

std::vector<detail::Envelope> await_answers(Tap& tap, const Asked& asked, detail::Clock::time_point deadline) {
  std::vector<detail::Envelope> answers;
  while (detail::Clock::now() < deadline) {
    std::optional<detail::Envelope> event = tap.next();
    if (!event || !asked.answered_by(*event)) continue;
    if (answers.empty()) deadline = detail::Clock::now() + wait_for_siblings;
    answers.push_back(std::move(*event));
  }
  return answers;
}

Exit report_answers(const Invocation& invocation, const Asked& asked, const std::vector<detail::Envelope>& answers) {
  Exit exit = answers.empty() ? Exit::timed_out : Exit::done;
  Json events = Json::array();
  for (const detail::Envelope& event : answers) {
    const Exit meaning = meaning_of(event);
    exit = std::max(exit, meaning);
    if (invocation.json) {
      events.push_back(message_json(event));
    } else {
      print(outcome_name(meaning) + ("  " + printable(event.routing_key)) + "  " + body_line(event) + '\n');
    }
  }
  if (invocation.json) {
    const char* outcome = invocation.no_wait ? "sent" : outcome_name(exit);
    print(json_line({{"outcome", outcome}, {"correlation_id", asked.correlation_id}, {"events", events}}));
  }
  if (invocation.no_wait) return Exit::done;
  if (answers.empty()) {
    say("no answer came in time. The command may still be handled; or its handler publishes nothing, or answers on "
        "another exchange, which --expect can name");
  }
  return exit;
}

}  // namespace

Exit send_command(const Invocation& invocation) {
  detail::Envelope command = command_of(invocation);
  const Asked asked{detail::random_id(), command.properties.correlation_id};
  command.headers[detail::header::request_id] = asked.request_id;
  const std::string cannot_send = "cannot send " + detail::quote(invocation.topic) + ": ";

  std::vector<detail::Envelope> answers;
  {
    Client client(invocation);
    // Publishing would declare it.
    if (!client.topology().exchange_exists(command.exchange)) {
      throw Failure(cannot_send + "no queue takes it; there is no exchange " + detail::quote(command.exchange) +
                    " on " + client.place());
    }
    std::optional<Tap> tap;
    if (!invocation.no_wait) listen_for_answers(tap.emplace(client), invocation, asked);

    const auto publisher = client.connect_publisher();
    if (const auto fault = detail::limit_fault(command, publisher->header_room())) {
      throw ConfigurationError(cannot_send + *fault);
    }
    // A short timeout is about the answer. The confirm gets the time that a bus would give it.
    const auto now = detail::Clock::now();
    const detail::PublishResult result =
        publisher->publish_and_wait({.message = std::move(command), .deadline = now + BusOptions().send_timeout});
    if (result.status != detail::PublishResult::Status::confirmed) throw Failure(cannot_send + result.reason);
    if (!invocation.json) say("sent " + invocation.topic + " with correlation id " + asked.correlation_id);
    if (tap) answers = await_answers(*tap, asked, detail::Clock::now() + invocation.timeout);
  }
  return report_answers(invocation, asked, answers);
}

}  // namespace twolane::tool
