// Writes JSON text with no white space.

#include "codec/json_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include <twolane/message.hpp>

#include "codec/json_parser.hpp"
#include "codec/long_double.hpp"
#include "codec/text.hpp"

namespace twolane::detail {
namespace {

constexpr std::uint64_t each_byte(std::uint8_t byte) { return 0x0101010101010101U * byte; }

/// Whether any of eight bytes is a control character, a quote, a backslash or not ASCII.
bool any_needs_care(std::uint64_t bytes) {
  const std::uint64_t quotes = (bytes ^ each_byte('"')) - each_byte(1);
  const std::uint64_t backslashes = (bytes ^ each_byte('\\')) - each_byte(1);
  return ((bytes | (bytes - each_byte(' ')) | quotes | backslashes) & each_byte(0x80)) != 0;
}

bool needs_escape(char letter) { return static_cast<unsigned char>(letter) < ' ' || letter == '"' || letter == '\\'; }

/// Copies the text, and says whether it is ASCII that needs no escape.
bool copy_if_plain(char* out, std::string_view text) {
  const auto copy_word = [&](std::size_t at) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    std::memcpy(out + at, &bytes, sizeof bytes);
    return !any_needs_care(bytes);
  };
  if (text.size() < sizeof(std::uint64_t)) {
    return std::ranges::all_of(text, [&](char letter) {
      *out++ = letter;
      return !needs_escape(letter) && static_cast<unsigned char>(letter) < 0x80;
    });
  }
  const std::size_t last = text.size() - sizeof(std::uint64_t);
  for (std::size_t at = 0; at < last; at += sizeof(std::uint64_t)) {
    if (!copy_word(at)) return false;
  }
  return copy_word(last);
}

/// Every value is followed by a comma, which a closing bracket overwrites.
class TextWriter final : public JsonWriter {
 public:
  explicit TextWriter(bool replaces_bad_text) : JsonWriter(replaces_bad_text) {}
  TextWriter(const TextWriter&) = delete;
  TextWriter& operator=(const TextWriter&) = delete;

  std::string finish() const { return {begin_, out_ - 1}; }

  void null() override { put("null,"); }
  void boolean(bool value) override { put(value ? std::string_view("true,") : "false,"); }
  void signed_integer(std::int64_t value) override { put_integer(value); }
  void unsigned_integer(std::uint64_t value) override { put_integer(value); }

  void floating(double value) override {
    expect_finite(value);
    make_room(longest_double_text + 1);
    out_ = print_double(out_, value);
    *out_++ = ',';
  }

  void long_floating(long double value) override {
    // Readers take a number beyond a double's range for an infinity.
    expect_finite(static_cast<double>(value));
    exact_number(long_double_text(value));
  }

  void exact_number(std::string_view text) override {
    put(text);
    put(",");
  }

  void string(std::string_view text) override { put_string(text, ','); }
  void key(std::string_view text) override { put_string(text, ':'); }

  void identifier_key(std::string_view text) override {
    make_room(text.size() + 3);
    char* const out = out_;
    out_ += text.size() + 3;
    out[0] = '"';
    out[text.size() + 1] = '"';
    out[text.size() + 2] = ':';
    std::memcpy(out + 1, text.data(), text.size());
  }

  void begin_array() override { put("["); }
  void end_array() override { close("],"); }
  void begin_object() override { put("{"); }
  void end_object() override { close("},"); }

  void whole(Json json) override {
    put(dump_body(json, replaces_bad_text() ? MessageKind::rejection : MessageKind::event));
    put(",");
  }

 private:
  void make_room(std::size_t size) {
    if (static_cast<std::size_t>(end_ - out_) < size) [[unlikely]]
      grow(size);
  }

  [[gnu::noinline]] void grow(std::size_t size) {
    const std::size_t used = out_ - begin_;
    const std::size_t capacity = 2 * (used + size);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    std::memcpy(larger.get(), begin_, used);
    heap_ = std::move(larger);
    begin_ = heap_.get();
    out_ = begin_ + used;
    end_ = begin_ + capacity;
  }

  void put(std::string_view text) {
    make_room(text.size());
    std::memcpy(out_, text.data(), text.size());
    out_ += text.size();
  }

  void close(std::string_view bracket) {
    if (out_[-1] == ',') --out_;
    put(bracket);
  }

  template <class Integer>
  void put_integer(Integer value) {
    make_room(std::numeric_limits<Integer>::digits10 + 3);
    out_ = std::to_chars(out_, end_, value).ptr;
    *out_++ = ',';
  }

  void put_string(std::string_view text, char separator) {
    make_room(text.size() + 3);
    *out_++ = '"';
    if (copy_if_plain(out_, text)) {
      out_ += text.size();
    } else if (is_utf8(text)) {
      put_escaped(text);
    } else if (replaces_bad_text()) {
      put_escaped(clipped(text, text.size()));
    } else {
      throw CodecError("the text is not UTF-8");
    }
    const char end[] = {'"', separator};
    put({end, sizeof end});
  }

  void put_escaped(std::string_view text) {
    for (;;) {
      const std::size_t plain =
          std::find_if(text.begin(), text.end(), [](char letter) { return needs_escape(letter); }) - text.begin();
      put(text.substr(0, plain));
      if (plain == text.size()) return;
      const char letter = text[plain];
      if (const std::size_t known = std::string_view("\"\\\b\f\n\r\t").find(letter); known != std::string_view::npos) {
        const char escape[] = {'\\', "\"\\bfnrt"[known]};
        put({escape, sizeof escape});
      } else {
        const char escape[] = {'\\', 'u', '0', '0', "01"[letter / 16], "0123456789abcdef"[letter % 16]};
        put({escape, sizeof escape});
      }
      text.remove_prefix(plain + 1);
    }
  }

  char stack_[4096];
  std::unique_ptr<char[]> heap_;
  char* begin_ = stack_;
  char* out_ = stack_;
  char* end_ = stack_ + sizeof stack_;
};

}  // namespace

char* print_double(char* out, double value) {
  // The same choice of notation as nlohmann's.
  const double size = std::abs(value);
  const bool fixed = size == 0 || (size >= 1e-4 && size < 1e15);
  char* end = std::to_chars(out, out + longest_double_text, value,
                            fixed ? std::chars_format::fixed : std::chars_format::scientific)
                  .ptr;
  if (fixed && std::find(out, end, '.') == end) {
    *end++ = '.';
    *end++ = '0';
  }
  return end;
}

void expect_finite(double value) {
  if (!std::isfinite(value)) throw CodecError("JSON has no NaN or infinity");
}

std::string write_text(WriteErased write, const void* value, bool replaces_bad_text) {
  TextWriter writer(replaces_bad_text);
  write(writer, value, Dialect::plain);
  return writer.finish();
}

void write_value(JsonWriter& writer, JsonValue json) {
  switch (json.kind()) {
    case JsonValue::Kind::null:
      return writer.null();
    case JsonValue::Kind::boolean:
      return writer.boolean(json.boolean());
    case JsonValue::Kind::small_integer:
    case JsonValue::Kind::integer:
      return writer.signed_integer(json.integer());
    case JsonValue::Kind::number:
      return writer.exact_number(json.long_number_text());
    case JsonValue::Kind::rounded_number:
      return writer.floating(json.nearest_double());
    case JsonValue::Kind::string:
      return writer.string(json.string());
    case JsonValue::Kind::array:
      writer.begin_array();
      for (JsonValue element = json.first(); element != json.after(); element = element.after()) {
        write_value(writer, element);
      }
      return writer.end_array();
    case JsonValue::Kind::object:
      writer.begin_object();
      for (JsonValue key = json.first(); key != json.after(); key = key.after().after()) {
        writer.key(key.string());
        write_value(writer, key.after());
      }
      return writer.end_object();
  }
}

std::string dump_body(const Json& json, MessageKind kind) {
  try {
    return json.dump(-1, ' ', false,
                     kind == MessageKind::rejection ? Json::error_handler_t::replace : Json::error_handler_t::strict);
  } catch (const Json::type_error&) {
    throw CodecError("the text is not UTF-8");
  }
}

}  // namespace twolane::detail
