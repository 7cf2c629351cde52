#pragma once

// Messages as JSON, for --json and for export.

#include <array>
#include <string>
#include <string_view>

#include <twolane/json.hpp>

#include "codec/base64.hpp"
#include "codec/json_parser.hpp"
#include "parked.hpp"

namespace twolane::tool {

using Json = nlohmann::json;

inline constexpr auto text_properties = std::to_array<std::pair<const char*, std::string detail::Properties::*>>({
    {"content_type", &detail::Properties::content_type},
    {"content_encoding", &detail::Properties::content_encoding},
    {"message_id", &detail::Properties::message_id},
    {"correlation_id", &detail::Properties::correlation_id},
    {"reply_to", &detail::Properties::reply_to},
    {"expiration", &detail::Properties::expiration},
    {"type", &detail::Properties::type},
    {"user_id", &detail::Properties::user_id},
    {"app_id", &detail::Properties::app_id},
});

/// One line of ASCII, so that it cannot drive a terminal either.
std::string json_line(const Json& json);

/// Null when empty.
Json text_or_null(std::string_view text);

/// What failed, and where. No headers and no body.
Json failure_json(const Parked& parked);
/// The whole of a message that was published on a topic.
Json message_json(const detail::Envelope& message);
/// The whole of a parked message.
Json parked_json(const detail::Envelope& message);

Json header_json(const HeaderValue& value);
Json properties_json(const detail::Properties& properties);

/// Expanded and in UTF-8, as a subscriber reads it. Empty if it declares no encoding, or is not in the one declared.
std::optional<std::string> decoded_body(const detail::Envelope& message);

using detail::base64;
using detail::is_utf8;

}  // namespace twolane::tool
