#include "codec/spelling.hpp"

#include <algorithm>

#include <twolane/errors.hpp>

#include "codec/text.hpp"

namespace twolane::detail {
namespace {

char upper_ascii(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

}  // namespace

bool same_name(std::string_view left, std::string_view right) {
  for (;; left.remove_prefix(1), right.remove_prefix(1)) {
    while (left.starts_with('_')) {
      left.remove_prefix(1);
    }
    while (right.starts_with('_')) {
      right.remove_prefix(1);
    }
    if (left.empty() || right.empty()) return left.empty() && right.empty();
    if (lower_ascii(left.front()) != lower_ascii(right.front())) return false;
  }
}

std::string camel_case(std::string_view name) {
  std::string camel;
  bool starts_word = false;
  for (const char letter : name) {
    if (letter != '_') camel += camel.empty() ? lower_ascii(letter) : (starts_word ? upper_ascii(letter) : letter);
    starts_word = letter == '_';
  }
  return camel;
}

std::optional<std::size_t> find_name(std::string_view text, std::span<const std::string_view> names) {
  if (text.empty()) return std::nullopt;
  if (const auto exact = std::ranges::find(names, text); exact != names.end()) return exact - names.begin();
  std::optional<std::size_t> found;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index].empty() || !same_name(text, names[index])) continue;
    if (found)
      throw CodecError(quote(text) + " could be " + std::string(names[*found]) + " or " + std::string(names[index]));
    found = index;
  }
  return found;
}

std::string not_one_of(std::span<const std::string_view> names) {
  std::string list;
  for (const std::string_view name : names) {
    if (!name.empty()) list.append(list.empty() ? "" : ", ").append(name);
  }
  return "is not one of " + clipped(list, 200);
}

}  // namespace twolane::detail
