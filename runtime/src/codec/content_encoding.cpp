#include "codec/content_encoding.hpp"

#include <iconv.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <vector>

#include <twolane/message.hpp>

#include "codec/spelling.hpp"
#include "codec/text.hpp"

namespace twolane::detail {
namespace {

/// Splits at the separators, trims white space and quotes, drops empty parts, and puts the rest in lower case.
std::vector<std::string> declared_words(std::string_view text, std::string_view separators) {
  std::vector<std::string> words(1);
  for (const char letter : text) {
    if (separators.find(letter) != std::string_view::npos) {
      words.emplace_back();
    } else if (letter != ' ' && letter != '\t' && letter != '"') {
      words.back() += lower_ascii(letter);
    }
  }
  std::erase(words, "");
  return words;
}

/// ASCII is a part of UTF-8.
bool names_utf8(std::string_view charset) {
  return charset == "utf-8" || charset == "utf8" || charset == "us-ascii" || charset == "ascii";
}

/// Makes room for more output, a little past the limit at most, and returns where it goes.
char* more_room(std::string& output, std::size_t used, std::size_t input_size) {
  output.resize(std::min(2 * (used + input_size) + 64, max_body_size + 8));
  return output.data() + used;
}

void refuse_expansion(std::size_t size) {
  if (size > max_body_size) {
    throw CodecError("the body expands to more than the limit of " + std::to_string(max_body_size) + " bytes");
  }
}

std::string gunzip(std::string_view body) {
  z_stream stream{};
  constexpr int gzip_only = 16;
  if (inflateInit2(&stream, MAX_WBITS + gzip_only) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(body.data());
  stream.avail_in = static_cast<uInt>(body.size());
  std::string output;
  for (std::size_t used = 0;;) {
    if (stream.avail_out == 0) {
      stream.next_out = reinterpret_cast<Bytef*>(more_room(output, used, body.size()));
      stream.avail_out = static_cast<uInt>(output.size() - used);
    }
    const int status = inflate(&stream, Z_NO_FLUSH);
    used = output.size() - stream.avail_out;
    refuse_expansion(used);
    if (status == Z_STREAM_END && stream.avail_in == 0) {
      output.resize(used);
      return output;
    }
    if (status == Z_STREAM_END) {
      // A gzip file may have several members, one after another.
      inflateReset(&stream);
    } else if (status != Z_OK) {
      throw CodecError(std::string("the body is declared as gzip, but does not expand: ") +
                       (stream.msg != nullptr ? stream.msg : "it ends too soon"));
    }
  }
}

using Converter = std::unique_ptr<void, int (*)(iconv_t)>;

/// Null if the system does not know the charset.
Converter converter_from(const std::string& charset) {
  // iconv reads a name with a slash as options, and one with no letter or digit as the locale's charset.
  const bool is_name = charset.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") == std::string::npos &&
                       charset.find_first_not_of("-_.") != std::string::npos;
  iconv_t opened = is_name ? iconv_open("UTF-8", charset.c_str()) : nullptr;
  return {reinterpret_cast<std::intptr_t>(opened) == -1 ? nullptr : opened, iconv_close};
}

std::string to_utf8(std::string_view body, const std::string& charset) {
  const Converter converter = converter_from(charset);
  if (!converter) throw CodecError("the charset " + quote(charset) + " is not supported");
  // iconv does not write to its input.
  char* input = const_cast<char*>(body.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
  std::size_t input_left = body.size();
  std::string output;
  for (std::size_t used = 0;;) {
    char* next = more_room(output, used, body.size());
    std::size_t room = output.size() - used;
    // Some converters buffer a letter in case an accent follows. A call with no input flushes it.
    const bool flushes = input_left == 0;
    const bool failed =
        iconv(converter.get(), flushes ? nullptr : &input, &input_left, &next, &room) == static_cast<std::size_t>(-1);
    if (failed && errno != E2BIG) {
      throw CodecError("the body is not " + charset + " at byte " + std::to_string(body.size() - input_left + 1));
    }
    used = output.size() - room;
    refuse_expansion(failed && output.size() > max_body_size ? output.size() : used);
    if (flushes && !failed) {
      output.resize(used);
      return output;
    }
  }
}

}  // namespace

std::optional<std::string> decode_content(const Envelope& message, bool has_codec) {
  const std::string& content_type = message.properties.content_type;
  const std::string& content_encoding = message.properties.content_encoding;
  if (content_encoding.empty() && content_type.find(';') == std::string_view::npos) return std::nullopt;

  std::string charset;
  for (const std::string& parameter : declared_words(content_type, ";")) {
    if (constexpr std::string_view name = "charset="; parameter.starts_with(name))
      charset = parameter.substr(name.size());
  }
  // Spring and Celery put the charset here, as in "UTF-8" and "gzip:UTF-8".
  bool is_gzip = false;
  for (const std::string& word : declared_words(content_encoding, ",:")) {
    if (word == "identity" || word == "binary") continue;
    if ((word == "gzip" || word == "x-gzip") && !is_gzip) {
      is_gzip = true;
    } else if (!names_utf8(word) && !converter_from(word)) {
      if (has_codec) return std::nullopt;
      throw CodecError("the content encoding " + quote(content_encoding) + " is not supported; gzip and charsets are");
    } else if (charset.empty()) {
      charset = word;
    } else if (word != charset && !(names_utf8(word) && names_utf8(charset))) {
      throw CodecError("the body is declared both as " + quote(charset) + " and as " + quote(word));
    }
  }

  std::optional<std::string> decoded;
  if (is_gzip) decoded = gunzip(message.body);
  // file(1) and programs that use it declare this of any bytes that are not text.
  if (!charset.empty() && !names_utf8(charset) && charset != "binary")
    decoded = to_utf8(decoded ? *decoded : message.body, charset);
  return decoded;
}

}  // namespace twolane::detail
