#include "check/source_text.hpp"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

#include "model/json_text.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

// A line's hash is a polynomial in the 100 UTF-16 units from its start, without spaces and tabs. Each line break is
// one newline, and the file ends with 0xffff and then zeros.
std::vector<std::uint64_t> hashes_of_lines(const std::string& text) {
  constexpr std::size_t window = 100;
  constexpr std::uint64_t base = 37;
  llvm::SmallVector<llvm::UTF16> all;
  llvm::convertUTF8ToUTF16String(json_text(text), all);
  std::vector<llvm::UTF16> units;
  std::vector<std::size_t> starts{0};
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (all[i] == ' ' || all[i] == '\t' || (all[i] == '\n' && i > 0 && all[i - 1] == '\r')) continue;
    units.push_back(all[i] == '\r' ? '\n' : all[i]);
    if (units.back() == '\n') starts.push_back(units.size());
  }
  units.push_back(0xffff);
  units.resize(units.size() + window);
  std::vector<std::uint64_t> hashes;
  for (const std::size_t start : starts) {
    std::uint64_t& hash = hashes.emplace_back();
    for (std::size_t i = start; i < start + window; ++i)
      hash = (hash * base) + units[i];
  }
  return hashes;
}

}  // namespace

SourceText::SourceText(const std::string& path)
    : text_(read_file(path).value_or("")), line_starts_{0}, line_hashes_(hashes_of_lines(text_)) {
  for (auto at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
    line_starts_.push_back(at + 1);
}

Position SourceText::end_of_expression(const Position& start) const {
  namespace tok = clang::tok;
  if (start.line == 0 || start.line > line_starts_.size()) return start;
  const std::size_t begin = std::min(line_starts_[start.line - 1] + start.column - 1, text_.size());
  clang::LangOptions language;
  std::vector<std::string> unused_includes;
  clang::LangOptions::setLangDefaults(language, clang::Language::CXX, llvm::Triple(), unused_includes,
                                      clang::LangStandard::lang_cxx14);
  clang::Lexer lexer({}, language, text_.c_str(), text_.c_str() + begin, text_.c_str() + text_.size());

  std::size_t end = begin;
  int depth = 0;
  int angles = 0;
  bool is_throw = false;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (end == begin) is_throw = token.is(tok::raw_identifier) && token.getRawIdentifier() == "throw";
    const bool closes = token.isOneOf(tok::r_paren, tok::r_brace, tok::r_square);
    const bool stops = closes || token.isOneOf(tok::semi, tok::colon) || (token.is(tok::comma) && angles <= 0) ||
                       (token.is(tok::l_brace) && !is_throw);
    if (depth == 0 && stops && end != begin) break;
    if (depth == 0)
      angles += token.is(tok::less) ? 1 : token.is(tok::greater) ? -1 : token.is(tok::greatergreater) ? -2 : 0;
    depth += token.isOneOf(tok::l_paren, tok::l_brace, tok::l_square) ? 1 : closes ? -1 : 0;
    end = static_cast<std::size_t>(lexer.getBufferLocation() - text_.c_str());
    if (depth < 0) break;
  }
  const auto line = static_cast<std::size_t>(std::ranges::upper_bound(line_starts_, end) - line_starts_.begin());
  return {start.file, static_cast<std::uint32_t>(line), static_cast<std::uint32_t>(end - line_starts_[line - 1] + 1)};
}

std::string SourceText::line_hash(std::uint32_t line) const {
  if (text_.empty() || line == 0 || line > line_hashes_.size()) return {};
  const std::uint64_t hash = line_hashes_[line - 1];
  const auto occurrence = std::count(line_hashes_.begin(), line_hashes_.begin() + line, hash);
  return llvm::utohexstr(hash, true) + ":" + std::to_string(occurrence);
}

}  // namespace twolane::analyzer
