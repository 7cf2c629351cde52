#include "mend.hpp"

#include <iterator>
#include <set>

#include <twolane/message.hpp>

#include "codec/content_encoding.hpp"
#include "input_file.hpp"
#include "parked.hpp"
#include "walk.hpp"
#include "wire/input.hpp"
#include "wire/names.hpp"
#include "wire/outgoing.hpp"

namespace twolane::tool {
namespace {

void expect_json(const detail::Envelope& message) {
  try {
    detail::parse_body(detail::decode_content(message).value_or(message.body));
  } catch (const CodecError& error) {
    throw Failure(std::string("the new body: ") + error.what());
  }
}

}  // namespace

Mend::Mend(const Invocation& invocation) : body_(std::istreambuf_iterator<char>(*open_input(invocation.file)), {}) {
  if (body_.empty()) throw Failure("the new body is empty");
  if (const auto fault = detail::body_size_fault(body_)) throw Failure(*fault);
  try {
    detail::parse_body(body_);
    is_json_ = true;
  } catch (const CodecError&) {  // NOLINT(bugprone-empty-catch): it may be in the parked message's own encoding.
  }

  // An event that two subscriptions have parked is there twice, and one body mends both.
  std::set<std::pair<std::string, std::size_t>> different;
  Client client(invocation);
  browse(client, invocation, [&](const detail::Envelope& message) {
    different.emplace(Parked(message).topic, std::hash<std::string>()(message.body));
    const detail::Properties& properties = message.properties;
    const bool wants_json =
        properties.content_type.empty() || properties.content_type.find("json") != std::string::npos;
    if (wants_json && !is_json_) expect_json({.properties = properties, .body = body_});
  });
  if (different.size() > 1) {
    throw Failure(
        "different messages have this id, and one body cannot mend them all; choose one with --topic or "
        "--correlation-id, or export them, edit the file and import it");
  }
  const std::string& old_id = invocation.selection.ids.front();
  const std::string suffix = ".mended-" + detail::follow_up_id(old_id, {}, body_, 0).substr(0, 8);
  const bool fits = old_id.size() + suffix.size() <= detail::max_short_string;
  new_id_ = (fits ? old_id : detail::as_guid(old_id)) + suffix;
}

void Mend::apply_to(detail::Envelope& message) const {
  detail::Properties& properties = message.properties;
  message.headers[std::string(detail::header::original_prefix) + "message-id"] = properties.message_id;
  // It would otherwise be taken from the new id.
  properties.correlation_id = detail::correlation_of(message).value_or("");
  properties.message_id = new_id_;
  if (is_json_) {
    // It is plain UTF-8, whatever the old body was.
    properties.content_encoding.clear();
    properties.content_type.resize(std::min(properties.content_type.find(';'), properties.content_type.size()));
  }
  message.body = body_;
}

}  // namespace twolane::tool
