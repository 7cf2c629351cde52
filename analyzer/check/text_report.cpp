#include <algorithm>

#include "check/reports.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

constexpr std::size_t longest_excerpt = 400;

std::string excerpt(const Position& position, Sources& sources) {
  const std::string_view line = sources.line(position);
  if (line.empty() || line.size() > longest_excerpt) return {};
  std::string number = std::to_string(position.line);
  number.insert(0, number.size() < 5 ? 5 - number.size() : 0, ' ');
  std::string indent;
  for (const char c : printable(line.substr(0, position.column - 1))) {
    const bool continues_character = (static_cast<unsigned char>(c) & 0xc0U) == 0x80U;
    if (!continues_character) indent += c == '\t' ? '\t' : ' ';
  }
  return number + " | " + printable(line) + "\n" + std::string(number.size(), ' ') + " | " + indent + "^\n";
}

}  // namespace

std::string Report::where(const Position& position) const {
  return shortened(position.file, root) + ":" + std::to_string(position.line);
}

bool Report::is_complete() const { return std::ranges::all_of(blind_spots, &BlindSpot::is_allowed); }

std::string explanation_report(const Report& report, const std::vector<Explanation>& explanations, Sources& sources) {
  const auto line = [&](const Position& position, const std::string& text) {
    return printable(report.where(position) + ":" + std::to_string(position.column) + ": " + text) + "\n";
  };
  std::string text;
  for (const Explanation& explanation : explanations) {
    text += line(explanation.position, explanation.text) + excerpt(explanation.position, sources);
    for (const Note& note : explanation.notes)
      text += line(note.position, "note: " + note.text);
    if (sources.silences(explanation.position, Check::non_domain_throw)) {
      text += line(explanation.position, "note: a NOLINT comment silences this line");
    }
  }
  return text;
}

std::string text_report(const Report& report, Sources& sources, bool in_colour) {
  const auto styled = [&](const char* style, const std::string& text) {
    return in_colour ? "\x1b[" + std::string(style) + "m" + text + "\x1b[0m" : text;
  };
  const auto place = [&](const Position& position) {
    return styled("1", printable(report.where(position)) + ":" + std::to_string(position.column) + ": ");
  };
  std::string text;
  for (const Finding& finding : report.analysis.findings) {
    text += place(finding.position) + styled("1;35", "warning: ") +
            styled("1", printable(finding.headline()) + " [" + std::string(name_of(finding.check)) + "]") + "\n";
    text += excerpt(finding.position, sources);
    for (const Note& note : finding.notes)
      text += place(note.position) + styled("1;36", "note: ") + printable(note.text) + "\n";
  }
  return text;
}

}  // namespace twolane::analyzer
