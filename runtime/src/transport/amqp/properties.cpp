#include "transport/amqp/properties.hpp"

#include <bit>

#include "transport/amqp/faults.hpp"
#include "transport/amqp/rabbitmq.hpp"

namespace twolane::detail::amqp {
namespace {

struct Unreadable {};

/// Takes AMQP's primitives off the front of some bytes. Throws `Unreadable` at their end.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }

  template <class Integer>
  Integer number() {
    std::uint64_t value = 0;
    for (const char byte : take(sizeof(Integer))) {
      value = value << 8U | static_cast<unsigned char>(byte);
    }
    return static_cast<Integer>(value);
  }
  std::string_view short_text() { return take(number<std::uint8_t>()); }
  std::string_view long_text() { return take(number<std::uint32_t>()); }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw Unreadable{};
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

HeaderValue read_field(Cursor& from, int depth);

/// `from` is past the whole array or table before any of it is read, so the header after a bad one can be found.
HeaderValue read_nested(Cursor& from, bool is_table, int depth) {
  Cursor inside(from.long_text());
  if (depth >= max_header_depth && !inside.at_end()) throw Unreadable{};
  if (is_table) {
    HeaderValue::Table table;
    while (!inside.at_end()) {
      const std::string_view key = inside.short_text();
      table.emplace_back(key, read_field(inside, depth + 1));
    }
    return table;
  }
  HeaderValue::Array array;
  while (!inside.at_end()) {
    array.push_back(read_field(inside, depth + 1));
  }
  return array;
}

HeaderValue read_field(Cursor& from, int depth) {
  switch (const auto kind = from.number<std::uint8_t>()) {
    case AMQP_FIELD_KIND_BOOLEAN:
      return from.number<std::uint8_t>() != 0;
    case AMQP_FIELD_KIND_I8:
      return from.number<std::int8_t>();
    case AMQP_FIELD_KIND_U8:
      return from.number<std::uint8_t>();
    case AMQP_FIELD_KIND_I16:
      return from.number<std::int16_t>();
    case AMQP_FIELD_KIND_U16:
      return from.number<std::uint16_t>();
    case AMQP_FIELD_KIND_I32:
      return from.number<std::int32_t>();
    case AMQP_FIELD_KIND_U32:
      return from.number<std::uint32_t>();
    case AMQP_FIELD_KIND_I64:
    case AMQP_FIELD_KIND_U64:
      return from.number<std::int64_t>();
    case AMQP_FIELD_KIND_F32:
      return static_cast<double>(std::bit_cast<float>(from.number<std::uint32_t>()));
    case AMQP_FIELD_KIND_F64:
      return std::bit_cast<double>(from.number<std::uint64_t>());
    case AMQP_FIELD_KIND_DECIMAL: {
      const auto places = from.number<std::uint8_t>();
      return HeaderValue::Decimal{places, from.number<std::uint32_t>()};
    }
    case AMQP_FIELD_KIND_TIMESTAMP:
      return HeaderValue::Timestamp{from.number<std::uint64_t>()};
    case AMQP_FIELD_KIND_UTF8:
      return from.long_text();
    case AMQP_FIELD_KIND_BYTES:
      return HeaderValue::Bytes{std::string(from.long_text())};
    case AMQP_FIELD_KIND_ARRAY:
    case AMQP_FIELD_KIND_TABLE:
      return read_nested(from, kind == AMQP_FIELD_KIND_TABLE, depth);
    case AMQP_FIELD_KIND_VOID:
      return {};
    default:
      // Its size is unknown, so nothing after it can be found.
      from = Cursor({});
      throw Unreadable{};
  }
}

void read_headers(Cursor from, Envelope& message) {
  while (!from.at_end()) {
    const std::string_view name = from.short_text();
    try {
      message.headers.emplace(name, read_field(from, 0));
    } catch (const Unreadable&) {
      message.cut_headers.emplace_back(name);
    }
  }
}

}  // namespace

void read_properties(std::string_view encoded, Envelope& message) try {
  Cursor from(encoded);
  const auto flags = from.number<std::uint16_t>();
  const auto has = [flags](amqp_flags_t flag) { return (flags & flag) != 0; };
  Properties& properties = message.properties;
  if (has(AMQP_BASIC_CONTENT_TYPE_FLAG)) properties.content_type = from.short_text();
  if (has(AMQP_BASIC_CONTENT_ENCODING_FLAG)) properties.content_encoding = from.short_text();
  if (has(AMQP_BASIC_HEADERS_FLAG)) read_headers(Cursor(from.long_text()), message);
  if (has(AMQP_BASIC_DELIVERY_MODE_FLAG)) from.number<std::uint8_t>();
  if (has(AMQP_BASIC_PRIORITY_FLAG)) properties.priority = from.number<std::uint8_t>();
  if (has(AMQP_BASIC_CORRELATION_ID_FLAG)) properties.correlation_id = from.short_text();
  if (has(AMQP_BASIC_REPLY_TO_FLAG)) properties.reply_to = from.short_text();
  if (has(AMQP_BASIC_EXPIRATION_FLAG)) properties.expiration = from.short_text();
  if (has(AMQP_BASIC_MESSAGE_ID_FLAG)) properties.message_id = from.short_text();
  if (has(AMQP_BASIC_TIMESTAMP_FLAG)) properties.timestamp = from.number<std::uint64_t>();
  if (has(AMQP_BASIC_TYPE_FLAG)) properties.type = from.short_text();
  if (has(AMQP_BASIC_USER_ID_FLAG)) properties.user_id = from.short_text();
  if (has(AMQP_BASIC_APP_ID_FLAG)) properties.app_id = from.short_text();
} catch (const Unreadable&) {
  // The broker parses what it is given, so a sender cannot have caused this.
  throw LinkError("the broker sent properties that end too soon");
}

}  // namespace twolane::detail::amqp
