#include "message_json.hpp"

#include "codec/content_encoding.hpp"
#include "wire/input.hpp"

namespace twolane::tool {
namespace {

Json bytes_json(std::string_view bytes) { return is_utf8(bytes) ? Json(bytes) : Json{{"base64", base64(bytes)}}; }

template <class Pairs>
Json table_json(const Pairs& pairs) {
  Json table = Json::object();
  for (const auto& [name, value] : pairs) {
    table[name] = header_json(value);
  }
  return table;
}

Json with_content(Json json, const detail::Envelope& message) {
  json["properties"] = properties_json(message.properties);
  json["headers"] = table_json(message.headers);
  // Never as parsed JSON, which would lose its spacing, its order and the digits of large numbers.
  if (is_utf8(message.body)) {
    json["body"] = message.body;
  } else {
    json["body_base64"] = base64(message.body);
  }
  if (auto decoded = decoded_body(message); decoded && is_utf8(*decoded)) json["decoded_body"] = std::move(*decoded);
  return json;
}

}  // namespace

std::string json_line(const Json& json) { return json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n'; }

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json failure_json(const Parked& parked) {
  Json json;
  json["id"] = text_or_null(parked.id);
  json["correlation_id"] = text_or_null(parked.correlation_id);
  json["topic"] = text_or_null(parked.topic);
  json["queue"] = text_or_null(parked.queue);
  json["category"] = text_or_null(parked.category);
  json["exception_type"] = text_or_null(parked.exception_type);
  json["exception_message"] = text_or_null(parked.exception_message);
  json["failed_at"] = text_or_null(parked.failed_at);
  json["note"] = text_or_null(parked.note);
  json["thrown_at"] = text_or_null(parked.thrown_at);
  json["stack"] = text_or_null(parked.stack);
  json["likely_business_rule"] = parked.likely_business_rule;
  json["attempts"] = parked.attempts;
  json["replays"] = parked.replays;
  return json;
}

Json message_json(const detail::Envelope& message) {
  Json json;
  json["id"] = text_or_null(message.properties.message_id);
  json["correlation_id"] = text_or_null(detail::correlation_of(message).value_or(""));
  json["topic"] = message.routing_key;
  return with_content(std::move(json), message);
}

Json parked_json(const detail::Envelope& message) { return with_content(failure_json(Parked(message)), message); }

Json header_json(const HeaderValue& value) {
  const HeaderValue::Variant& held = value.value();
  if (const auto text = value.text()) return bytes_json(*text);
  if (const auto number = value.integer()) return *number;
  if (const auto* truth = std::get_if<bool>(&held)) return *truth;
  if (const auto* number = std::get_if<double>(&held)) return *number;
  if (const auto* time = std::get_if<HeaderValue::Timestamp>(&held)) return {{"timestamp", time->seconds}};
  if (const auto* decimal = std::get_if<HeaderValue::Decimal>(&held)) {
    return {{"digits", decimal->digits}, {"places", decimal->places}};
  }
  if (const auto* table = std::get_if<HeaderValue::Table>(&held)) return table_json(*table);
  if (const auto* array = std::get_if<HeaderValue::Array>(&held)) {
    Json elements = Json::array();
    for (const HeaderValue& element : *array) {
      elements.push_back(header_json(element));
    }
    return elements;
  }
  return nullptr;
}

Json properties_json(const detail::Properties& properties) {
  Json json = Json::object();
  for (const auto& [name, member] : text_properties) {
    if (!(properties.*member).empty()) json[name] = bytes_json(properties.*member);
  }
  if (properties.priority) json["priority"] = *properties.priority;
  if (properties.timestamp) json["timestamp"] = *properties.timestamp;
  return json;
}

std::optional<std::string> decoded_body(const detail::Envelope& message) {
  try {
    return detail::decode_content(message);
  } catch (const CodecError&) {
    return std::nullopt;
  }
}

}  // namespace twolane::tool
