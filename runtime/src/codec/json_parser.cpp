// Turns text into a JsonDocument with simdjson. Its on-demand interface checks only what is visited, so every value is
// visited. Its DOM would refuse integers above 64 bits, keep no number's digits, and take 14 bytes for each of the
// text.

#include "codec/json_parser.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include <twolane/message.hpp>

namespace twolane::detail {

struct JsonDocument::Storage {
  /// The longest text that it has room for, with the brackets.
  std::size_t capacity = 0;
  std::unique_ptr<char[]> text;
  std::unique_ptr<std::uint32_t[]> words;
  simdjson::ondemand::parser parser;
};

namespace {

namespace ondemand = simdjson::ondemand;
using Kind = JsonValue::Kind;
using Storage = JsonDocument::Storage;

/// An offset must fit a word's payload.
constexpr std::size_t longest_text = JsonValue::small_limit;
/// Each thread keeps the storage of its last text up to this size, since allocating it costs more than parsing.
constexpr std::size_t largest_kept = std::size_t{64} << 10U;

// These two have no destructors, so they can be used while a thread's other variables are destroyed.
thread_local Storage* spare_storage = nullptr;
thread_local bool thread_is_ending = false;

struct SpareStorageOwner {
  ~SpareStorageOwner() {
    delete std::exchange(spare_storage, nullptr);
    thread_is_ending = true;
  }
};

Storage* storage_for(std::size_t size) {
  if (spare_storage != nullptr && spare_storage->capacity >= size) return std::exchange(spare_storage, nullptr);
  thread_local const SpareStorageOwner owner;
  auto storage = std::make_unique<Storage>();
  storage->capacity = size > largest_kept ? size : std::bit_ceil(size);
  storage->text = std::make_unique_for_overwrite<char[]>(storage->capacity + simdjson::SIMDJSON_PADDING);
  // The densest texts are "0.1," with three words, and a run of opening brackets as far as the limit of depth.
  storage->words =
      std::make_unique_for_overwrite<std::uint32_t[]>(storage->capacity / 4 * 3 + 2 * std::size_t{max_json_depth});
  return storage.release();
}

/// `byte` counts from 1.
[[noreturn]] void throw_not_json(std::size_t byte, std::string_view why) {
  throw CodecError("not JSON at byte " + std::to_string(byte) + ": " + std::string(why));
}

/// simdjson finds these faults in its first pass, which does not say where.
[[noreturn]] void throw_for_bad_character(std::string_view body, std::size_t skipped) {
  bool in_string = false;
  bool escaped = false;
  for (std::size_t at = 0; at < body.size();) {
    const auto byte = static_cast<unsigned char>(body[at]);
    const std::size_t length = std::max(1, std::countl_one(byte));
    if (byte >= 0x80 && !is_utf8(body.substr(at, length))) throw_not_json(skipped + at + 1, "the text is not UTF-8");
    if (byte == 0) throw_not_json(skipped + at + 1, "a NUL byte");
    if (in_string && byte < ' ') throw_not_json(skipped + at + 1, "a control character in a string is not escaped");
    if (byte == '"' && !escaped) in_string = !in_string;
    escaped = byte == '\\' && !escaped;
    at += length;
  }
  throw_not_json(skipped + body.size() + 1, "a string is not closed");
}

bool read_double(ondemand::value& json, std::string_view token, double& nearest) {
  if (json.get_double().get(nearest) != simdjson::SUCCESS) return false;
  // simdjson 3.0 checks any number's syntax, but gets the value wrong when 20 digits or more follow "0.".
  constexpr std::size_t longest_trusted = 20;
  if (token.size() <= longest_trusted) return true;
  if (std::from_chars(token.data(), token.data() + token.size(), nearest).ec == std::errc()) return true;
  // from_chars does not tell a number that is too large from one that is nearly zero.
  const Json extreme = Json::parse(token, nullptr, false);
  if (extreme.is_number()) nearest = extreme.get<double>();
  return extreme.is_number();
}

/// The text stands in brackets, so that a lone number or string is parsed like any other element.
class Parser {
 public:
  Parser(Storage& storage, std::size_t size, std::size_t skipped, ondemand::document& document)
      : text_(storage.text.get()),
        end_(text_ + size),
        skipped_(skipped),
        out_(storage.words.get()),
        backslash_(find_backslash(text_)),
        document_(document) {}

  void parse() {
    ondemand::array brackets;
    check(document_.get_array().get(brackets));
    bool seen = false;
    for (auto result : brackets) {
      ondemand::value element;
      check(result.get(element));
      if (std::exchange(seen, true)) fail(start_of(element), "a second value");
      value(element, 0);
    }
    // A bracket of the body's own may have closed the array.
    const char* rest = nullptr;
    if (document_.current_location().get(rest) == simdjson::SUCCESS) fail(last_token_before(rest), {});
    if (!seen) fail(end_ - 1, {});
  }

 private:
  const char* find_backslash(const char* from) const {
    const void* found = std::memchr(from, '\\', end_ - from);
    return found == nullptr ? end_ : static_cast<const char*>(found);
  }

  static const char* start_of(ondemand::value& json) { return json.raw_json_token().data(); }

  static const char* last_token_before(const char* token) {
    do {
      --token;
    } while (*token == ' ' || *token == '\t' || *token == '\r' || *token == '\n');
    return token;
  }

  /// The opening bracket makes an offset count from 1.
  std::size_t byte_of(const char* at) const { return skipped_ + (std::min(at, end_ - 1) - text_); }

  [[noreturn]] void fail(const char* at, std::string_view why) const {
    if (at >= end_ - 1) throw_not_json(byte_of(at), "the text ends too soon");
    if (!why.empty()) throw_not_json(byte_of(at), why);
    if (*at == '\0') throw_not_json(byte_of(at), "a NUL byte");
    throw_not_json(byte_of(at), *at > ' ' && *at <= '~' ? std::string("unexpected '") + *at + "'" : "unexpected byte");
  }

  void check(simdjson::error_code error) {
    if (error == simdjson::SUCCESS) [[likely]]
      return;
    const char* at = nullptr;
    fail(document_.current_location().get(at) == simdjson::SUCCESS ? at : end_, {});
  }

  void put(Kind kind, std::size_t payload) { *out_++ = JsonValue::word_of(kind, payload); }

  void put_wide(Kind kind, std::size_t payload, const void* eight_bytes) {
    put(kind, payload);
    std::memcpy(out_, eight_bytes, 2 * sizeof *out_);
    out_ += 2;
  }

  void put_string(const char* begin, std::size_t size) {
    put(Kind::string, begin - text_);
    *out_++ = static_cast<std::uint32_t>(size);
  }

  /// Unescaped text is shorter, and simdjson does not look at a string twice, so it replaces the original.
  void put_unescaped(const char* begin, const char* end, simdjson::simdjson_result<std::string_view> result) {
    std::string_view unescaped;
    if (std::move(result).get(unescaped) != simdjson::SUCCESS) fail(begin - 1, "a string has a bad escape");
    backslash_ = find_backslash(end);
    std::memcpy(text_ + (begin - text_), unescaped.data(), unescaped.size());
    put_string(begin, unescaped.size());
  }

  /// Only a colon and white space stand between a closing quote and the token that is given.
  static const char* closing_quote_before(const char* token) {
    do {
      --token;
    } while (*token != '"');
    return token;
  }

  void number(ondemand::value& json, std::string_view token) {
    std::int64_t integer = 0;
    double nearest = 0;
    if (json.get_int64().get(integer) != simdjson::SUCCESS) {
      if (!read_double(json, token, nearest)) fail(&token.front(), "a number is malformed or too large");
      put_wide(Kind::number, token.data() - text_, &nearest);
    } else if (integer >= -JsonValue::small_limit && integer < JsonValue::small_limit) {
      put(Kind::small_integer, static_cast<std::size_t>(integer));
    } else {
      put_wide(Kind::integer, 0, &integer);
    }
  }

  [[gnu::always_inline]] void value(ondemand::value& json, int depth) {
    const std::string_view token = json.raw_json_token();
    const char* const start = token.data();
    const char first = *start;
    if (first == '"') {
      const char* begin = start + 1;
      const char* end = closing_quote_before(start + token.size());
      if (backslash_ < end) return put_unescaped(begin, end, json.get_string());
      check(json.get_raw_json_string().error());
      put_string(begin, end - begin);
    } else if (first == '-' || (first >= '0' && first <= '9')) {
      number(json, token);
    } else if (first == '{' || first == '[') {
      container(json, start, depth + 1);
    } else if (bool truth = false; first == 'n') {
      if (json.is_null().get(truth) != simdjson::SUCCESS || !truth) fail(start, {});
      put(Kind::null, 0);
    } else {
      if (json.get_bool().get(truth) != simdjson::SUCCESS) fail(start, {});
      put(Kind::boolean, truth ? 1 : 0);
    }
  }

  void container(ondemand::value json, const char* token, int depth) {
    if (depth > max_json_depth) {
      throw CodecError("JSON is nested deeper than the limit of " + std::to_string(max_json_depth) + " at byte " +
                       std::to_string(byte_of(token)));
    }
    std::uint32_t* const head = out_++;
    if (*token == '[') {
      ondemand::array array;
      check(json.get_array().get(array));
      for (auto result : array) {
        ondemand::value element;
        check(result.get(element));
        value(element, depth);
      }
    } else {
      ondemand::object object;
      check(json.get_object().get(object));
      for (auto result : object) {
        ondemand::field field;
        check(std::move(result).get(field));
        const char* begin = field.key().raw();
        const char* end = closing_quote_before(start_of(field.value()));
        if (backslash_ < end) {
          put_unescaped(begin, end, field.unescaped_key());
        } else {
          put_string(begin, end - begin);
        }
        value(field.value(), depth);
      }
    }
    *head = JsonValue::word_of(*token == '[' ? Kind::array : Kind::object, out_ - head);
  }

  char* text_;
  const char* end_;
  std::size_t skipped_;
  std::uint32_t* out_;
  /// The next one, or `end_`. A string that ends before it is used where it stands.
  const char* backslash_;
  ondemand::document& document_;
};

}  // namespace

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

JsonDocument::JsonDocument(std::string_view text) {
  if (text.empty()) throw CodecError("the body is empty");
  if (text.size() > longest_text) throw CodecError("the body is too large to parse");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::size_t skipped = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  text.remove_prefix(skipped);

  const std::size_t size = text.size() + 2;
  storage_.reset(storage_for(size));
  char* const copy = storage_->text.get();
  copy[0] = '[';
  std::memcpy(copy + 1, text.data(), text.size());
  copy[size - 1] = ']';
  std::memset(copy + size, 0, simdjson::SIMDJSON_PADDING);

  ondemand::document document;
  const auto error =
      storage_->parser.iterate(copy, size, storage_->capacity + simdjson::SIMDJSON_PADDING).get(document);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error != simdjson::SUCCESS) throw_for_bad_character(text, skipped);
  Parser(*storage_, size, skipped, document).parse();
  // Its index is the largest part, and the message has yet to be built.
  if (storage_->capacity > largest_kept) storage_->parser = ondemand::parser();
  root_ = JsonValue(storage_->words.get(), copy);
}

void JsonDocument::Release::operator()(Storage* storage) const noexcept {
  const bool larger = spare_storage == nullptr || spare_storage->capacity < storage->capacity;
  if (larger && storage->capacity <= largest_kept && !thread_is_ending) std::swap(storage, spare_storage);
  delete storage;
}

}  // namespace twolane::detail
