#include "exported.hpp"

#include <openssl/evp.h>

#include <utility>

#include "codec/text.hpp"
#include "message_json.hpp"
#include "wire/frame_size.hpp"

namespace twolane::tool {
namespace {

std::string from_base64(const Json& json) {
  const auto& text = json.get_ref<const std::string&>();
  std::string bytes(text.size() / 4 * 3 + 3, '\0');
  const int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                                   reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
  // OpenSSL counts the padding as bytes.
  bytes.resize(std::max(size - (text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0), 0));
  if (base64(bytes) != text) throw Failure("it has a value that is not base64");
  return bytes;
}

template <class Number>
bool fits(const Json& object, const char* key) {
  const auto value = object.find(key);
  return value != object.end() && value->is_number_unsigned() && std::in_range<Number>(value->get<std::uint64_t>());
}

HeaderValue header_from(const Json& json, int depth = 0) {
  if (depth > detail::max_header_depth) throw Failure("a header is nested too deeply");
  if (json.is_null()) return {};
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get<std::string>();
  if (json.is_array()) {
    HeaderValue::Array array;
    for (const Json& element : json) {
      array.push_back(header_from(element, depth + 1));
    }
    return array;
  }
  if (json.size() == 1 && json.contains("base64") && json["base64"].is_string()) {
    return HeaderValue::Bytes{from_base64(json["base64"])};
  }
  if (json.size() == 1 && fits<std::uint64_t>(json, "timestamp")) return HeaderValue::Timestamp{json["timestamp"]};
  if (json.size() == 2 && fits<std::uint8_t>(json, "places") && fits<std::uint32_t>(json, "digits")) {
    return HeaderValue::Decimal{json["places"], json["digits"]};
  }
  HeaderValue::Table table;
  for (const auto& [name, value] : json.items()) {
    table.emplace_back(name, header_from(value, depth + 1));
  }
  return table;
}

detail::Properties properties_from(const Json& json) {
  detail::Properties properties;
  for (const auto& [name, member] : text_properties) {
    if (!json.contains(name)) continue;
    const HeaderValue value = header_from(json[name]);
    const auto text = value.text();
    if (!text || text->size() > detail::max_short_string) {
      throw Failure("the property " + detail::quote(name) + " must be text of 255 bytes at most");
    }
    properties.*member = *text;
  }
  if (fits<std::uint8_t>(json, "priority")) properties.priority = json["priority"].get<std::uint8_t>();
  if (fits<std::uint64_t>(json, "timestamp")) properties.timestamp = json["timestamp"].get<std::uint64_t>();
  return properties;
}

detail::Envelope message_from(const Json& json) {
  const auto has_object = [&](const char* key) { return json.contains(key) && json[key].is_object(); };
  const char* body = json.contains("body") ? "body" : "body_base64";
  if (!has_object("properties") || !has_object("headers") || !json.contains(body)) {
    throw Failure("it lacks the properties, the headers or the body that errors export writes");
  }
  if (!json[body].is_string()) throw Failure("its body must be a JSON string that holds the body's text");
  detail::Envelope message{.properties = properties_from(json["properties"]),
                           .body = json.contains("body") ? json[body].get<std::string>() : from_base64(json[body])};
  for (const auto& [name, value] : json["headers"].items()) {
    message.headers[name] = header_from(value);
  }
  return message;
}

}  // namespace

detail::Envelope read_exported(std::string_view line) {
  const Json json = Json::parse(line, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) throw Failure("it is not one JSON object; errors export writes one on each line");
  detail::Envelope message = message_from(json);
  if (const auto fault = detail::header_fault(message, detail::header_room(detail::default_frame_size)))
    throw Failure(*fault);
  // These keys only repeat a property or a header, so an edit to one alone would be lost.
  const Json implied = Json::parse(json_line(failure_json(Parked(message))));
  for (const char* key : {"id", "correlation_id", "topic", "queue"}) {
    if (json.contains(key) && json[key] != implied[key]) {
      throw Failure("its " + detail::quote(key) + " differs from what its properties and headers say; change both");
    }
  }
  if (json.contains("decoded_body") && json["decoded_body"] != decoded_body(message).value_or("")) {
    throw Failure("its decoded_body differs from its body, which is what counts; errors replay --body takes a new one");
  }
  return message;
}

}  // namespace twolane::tool
