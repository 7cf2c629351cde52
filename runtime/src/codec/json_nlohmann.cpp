// To and from nlohmann's tree, for types with conversions of their own and for users who ask for a tree.

#include <cmath>
#include <cstring>
#include <utility>

#include <twolane/message.hpp>

#include "codec/decimal_text.hpp"
#include "codec/json_text.hpp"

namespace twolane::detail {
namespace {

class TreeWriter final : public JsonWriter {
 public:
  explicit TreeWriter(Json& root) : JsonWriter(true), next_(&root) {}

  void null() override { place() = nullptr; }
  void boolean(bool value) override { place() = value; }
  void signed_integer(std::int64_t value) override { place() = value; }
  void unsigned_integer(std::uint64_t value) override { place() = value; }
  void floating(double value) override {
    expect_finite(value);
    place() = value;
  }
  void long_floating(long double value) override { floating(static_cast<double>(value)); }
  void exact_number(std::string_view text) override {
    if (auto integer = integer_from_text(text)) {
      place() = std::move(*integer);
    } else if (survives_a_double(text)) {
      place() = JsonDocument(text).root().nearest_double();
    } else {
      place() = text;
    }
  }
  void string(std::string_view text) override { place() = text; }
  void key(std::string_view text) override { next_ = &open_.back()->get_ref<Json::object_t&>()[std::string(text)]; }
  void identifier_key(std::string_view text) override { key(text); }
  void begin_array() override { open_.push_back(&(place() = Json::value_t::array)); }
  void end_array() override { open_.pop_back(); }
  void begin_object() override { open_.push_back(&(place() = Json::value_t::object)); }
  void end_object() override { open_.pop_back(); }
  void whole(Json json) override { place() = std::move(json); }

 private:
  Json& place() { return next_ != nullptr ? *std::exchange(next_, nullptr) : open_.back()->emplace_back(); }

  /// Where the next value goes; null within an array.
  Json* next_;
  std::vector<Json*> open_;
};

}  // namespace

void write_nlohmann(Json& json, WriteErased write, const void* value, Dialect dialect) {
  TreeWriter writer(json);
  write(writer, value, dialect);
}

Json to_nlohmann(JsonValue json) {
  switch (json.kind()) {
    case JsonValue::Kind::null:
      return nullptr;
    case JsonValue::Kind::boolean:
      return json.boolean();
    case JsonValue::Kind::string:
      return json.string();
    case JsonValue::Kind::array: {
      Json::array_t elements;
      elements.reserve(json.count());
      for (JsonValue element = json.first(); element != json.after(); element = element.after()) {
        elements.push_back(to_nlohmann(element));
      }
      return elements;
    }
    case JsonValue::Kind::object: {
      Json::object_t members;
      for (JsonValue key = json.first(); key != json.after(); key = key.after().after()) {
        members.insert_or_assign(members.end(), std::string(key.string()), to_nlohmann(key.after()));
      }
      return members;
    }
    default:
      // As in nlohmann's parser, an integer that is not negative is unsigned.
      if (!json.is_integer()) return integer_from_text(json.long_number_text()).value_or(json.nearest_double());
      return json.integer() < 0 ? Json(json.integer()) : Json(static_cast<std::uint64_t>(json.integer()));
  }
}

JsonCopy::JsonCopy(const Json& json) {
  append(json);
  if (std::max(own_text_.size(), words_.size()) > JsonValue::small_limit) throw CodecError("the JSON is too large");
  text_ = own_text_.c_str();
}

JsonCopy::JsonCopy(std::vector<std::uint32_t> words, const char* text) : words_(std::move(words)), text_(text) {}

JsonCopy::~JsonCopy() = default;

void JsonCopy::append(const Json& json) {
  const std::size_t head = words_.size();
  if (json.is_string()) {
    append_string(json.get_ref<const std::string&>());
  } else if (json.is_number()) {
    append_number(json);
  } else if (json.is_boolean()) {
    words_.push_back(JsonValue::word_of(JsonValue::Kind::boolean, json.get<bool>() ? 1 : 0));
  } else if (json.is_binary()) {
    append(Json(static_cast<const std::vector<std::uint8_t>&>(json.get_binary())));
  } else if (json.is_structured()) {
    words_.emplace_back();
    for (auto part = json.begin(); part != json.end(); ++part) {
      if (json.is_object()) append_string(part.key());
      append(*part);
    }
    words_[head] =
        JsonValue::word_of(json.is_object() ? JsonValue::Kind::object : JsonValue::Kind::array, words_.size() - head);
  } else {
    words_.push_back(JsonValue::word_of(JsonValue::Kind::null, 0));
  }
}

void JsonCopy::append_string(std::string_view text) {
  words_.push_back(JsonValue::word_of(JsonValue::Kind::string, own_text_.size()));
  words_.push_back(static_cast<std::uint32_t>(text.size()));
  own_text_ += text;
}

void JsonCopy::append_number(const Json& number) {
  const double nearest = number.get<double>();
  if (number.is_number_float()) {
    append_wide(JsonValue::Kind::rounded_number, &nearest);
    char digits[longest_double_text];
    own_text_.append(digits, print_double(digits, nearest)) += ' ';
  } else if (const auto integer = number.get<std::int64_t>(); integer >= 0 || !number.is_number_unsigned()) {
    append_wide(JsonValue::Kind::integer, &integer);
  } else {
    append_wide(JsonValue::Kind::number, &nearest);
    own_text_.append(number.dump()) += ' ';
  }
}

void JsonCopy::append_wide(JsonValue::Kind kind, const void* eight_bytes) {
  words_.insert(words_.end(), {JsonValue::word_of(kind, own_text_.size()), 0, 0});
  std::memcpy(&words_[words_.size() - 2], eight_bytes, 2 * sizeof words_[0]);
}

std::optional<std::string> key_text(WriteErased write, const void* key, Dialect dialect) {
  Json json;
  write_nlohmann(json, write, key, dialect);
  if (json.is_string()) return std::move(json.get_ref<std::string&>());
  if (json.is_number_unsigned()) return std::to_string(json.get<std::uint64_t>());
  if (json.is_number_integer()) return std::to_string(json.get<std::int64_t>());
  return std::nullopt;
}

Json parse_body(std::string_view body) { return to_nlohmann(JsonDocument(body).root()); }

}  // namespace twolane::detail
