#include "model/words.hpp"

#include <algorithm>

namespace twolane::analyzer {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::string_view take_alternative(std::string_view& list) {
  const std::string_view first = list.substr(0, list.find('|'));
  list.remove_prefix(std::min(list.size(), first.size() + 1));
  return first;
}

}  // namespace

Words::Words(std::string_view text) : spaced_(" ") {
  const auto end_word = [&] {
    if (spaced_.back() != ' ') spaced_ += ' ';
  };
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const char before = i > 0 ? text[i - 1] : ' ';
    const char after = i + 1 < text.size() ? text[i + 1] : ' ';
    if (is_upper(c)) {
      // libpq's functions are named as in "PQntuples".
      const bool ends_prefix = i == 1 && text.starts_with("PQ") && is_lower(after);
      if (!ends_prefix && (is_lower(before) || (is_upper(before) && is_lower(after)))) end_word();
      spaced_ += static_cast<char>(c - 'A' + 'a');
      if (ends_prefix) end_word();
    } else if (is_lower(c) || is_digit(c)) {
      spaced_ += c;
    } else if (c != '\'' || !is_lower(before) || !is_lower(after)) {
      end_word();
    }
  }
  end_word();
}

bool Words::has_any(std::string_view phrases) const {
  while (!phrases.empty()) {
    std::string_view phrase = take_alternative(phrases);
    const bool is_prefix = phrase.ends_with('*');
    if (is_prefix) phrase.remove_suffix(1);
    for (auto at = spaced_.find(phrase, 1); at != std::string::npos; at = spaced_.find(phrase, at + 1)) {
      if (spaced_[at - 1] == ' ' && (is_prefix || spaced_[at + phrase.size()] == ' ')) return true;
    }
  }
  return false;
}

std::string Words::snake_case(std::size_t limit) const {
  std::string result;
  for (std::size_t i = 1; i + 1 < spaced_.size(); ++i) {
    if (spaced_[i] == ' ' && --limit == 0) break;
    result += spaced_[i] == ' ' ? '_' : spaced_[i];
  }
  return result;
}

bool names_a_result(std::string_view type) {
  return Words(type.substr(type.rfind(':') + 1))
      .has_any("result|expected|outcome|either|maybe|status|error code|error or");
}

bool is_one_of(std::string_view name, std::string_view names) {
  while (!names.empty()) {
    if (take_alternative(names) == name) return true;
  }
  return false;
}

}  // namespace twolane::analyzer
