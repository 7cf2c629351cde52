#include "codec/text.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace twolane::detail {
namespace {

using Json = nlohmann::json;

std::string literal(std::string_view text, std::size_t limit) {
  std::string kept(text.substr(0, limit));
  if (text.size() > limit) kept += "... (" + std::to_string(text.size()) + " bytes)";
  return Json(std::move(kept)).dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// The length of the character at the front, if JSON lets it through and a terminal acts on it: DEL, the C1 controls,
/// the line and paragraph separators and the controls of text direction.
std::size_t control_length(std::string_view text) {
  const auto between = [&](std::string_view first, std::string_view last) {
    const std::string_view front = text.substr(0, first.size());
    return front >= first && front <= last;
  };
  if (text.front() == '\x7f') return 1;
  if (between("\xc2\x80", "\xc2\x9f")) return 2;
  // NOLINTNEXTLINE(misc-misleading-bidirectional): these are the characters to be escaped.
  if (between({"\xe2\x80\xa8", 3}, {"\xe2\x80\xae", 3}) || between("\xe2\x81\xa6", "\xe2\x81\xa9")) return 3;
  return 0;
}

}  // namespace

std::string clipped(std::string_view text, std::size_t limit) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (text.size() <= limit && std::ranges::all_of(text, is_ascii)) return std::string(text);
  return Json::parse(literal(text, limit)).get<std::string>();
}

std::string quote(std::string_view text, std::size_t limit) {
  const auto plain = [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; };
  if (text.size() <= limit && std::ranges::all_of(text, plain)) return '"' + std::string(text) + '"';

  const std::string escaped = literal(text, limit);
  std::string safe;
  for (std::string_view rest = escaped; !rest.empty();) {
    if (const std::size_t length = control_length(rest); length > 0) {
      const std::string ascii = Json(rest.substr(0, length)).dump(-1, ' ', true);
      safe.append(ascii, 1, ascii.size() - 2);
      rest.remove_prefix(length);
    } else {
      safe += rest.front();
      rest.remove_prefix(1);
    }
  }
  return safe;
}

}  // namespace twolane::detail
