#include <llvm/ADT/StringExtras.h>

#include "check/reports.hpp"
#include "check/source_text.hpp"
#include "model/json_text.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

namespace json = llvm::json;

constexpr llvm::StringLiteral root_id = "%SRCROOT%";

constexpr std::array<const char*, all_checks.size()> descriptions{
    "A business rule is thrown as something other than a DomainError, so the message is retried and not rejected.",
    "A subscription has no on_error mapper, so a DomainError parks the message and its sender hears nothing.",
    "A catch clause moves a failure from the domain lane to the infrastructure lane, or the other way.",
    "Nothing listens for the rejection that a subscription's mapper publishes.",
    "A wide catch clause neither throws nor answers, so a message that failed is acknowledged as handled.",
    "A handler sends through the bus, so the message leaves at once, outside the transaction and the correlation."};

const char* last_step(Check check) {
  if (check == Check::swallowed_failure) return "caught here";
  return check == Check::send_outside_context ? "sent here" : "thrown here";
}

std::string percent_encoded(llvm::StringRef path) {
  std::string uri;
  for (const char c : path) {
    const bool is_plain = llvm::isAlnum(c) || llvm::StringRef("/-._~").contains(c);
    uri += is_plain ? std::string(1, c) : "%" + llvm::utohexstr(static_cast<unsigned char>(c), false, 2);
  }
  return uri;
}

// In SARIF's messages, brackets make links and braces make placeholders.
json::Object message(std::string_view text) {
  std::string escaped;
  for (const char c : json_text(text)) {
    if (c == '[' || c == ']') escaped += '\\';
    if (c == '{' || c == '}') escaped += c;
    escaped += c;
  }
  return json::Object{{"text", escaped}};
}

json::Value one(json::Object object) {
  json::Array array;
  array.emplace_back(std::move(object));
  return array;
}

class SarifWriter {
 public:
  SarifWriter(const Report& report, Sources& sources) : report_(report), sources_(sources) {}

  json::Object run() {
    json::Array results;
    for (const Finding& finding : report_.analysis.findings)
      results.emplace_back(result(finding));
    const std::string root = "file://" + percent_encoded(llvm::StringRef(report_.root).rtrim('/')) + "/";
    return json::Object{{"tool", json::Object{{"driver", driver()}}},
                        {"originalUriBaseIds", json::Object{{root_id, json::Object{{"uri", root}}}}},
                        {"columnKind", "unicodeCodePoints"},
                        {"invocations", one(invocation())},
                        {"results", std::move(results)}};
  }

 private:
  json::Object driver() const {
    json::Array rules;
    for (const Check check : all_checks) {
      const char* description = descriptions.at(static_cast<std::size_t>(check));
      const std::string page(name_of(check).substr(std::string_view("twolane-").size()));
      rules.emplace_back(
          json::Object{{"id", std::string(name_of(check))},
                       {"shortDescription", message(description)},
                       {"fullDescription", message(description)},
                       {"help", message(description)},
                       {"helpUri", "file://" + percent_encoded(report_.manual + "/analyzer/checks/" + page + ".md")},
                       {"defaultConfiguration", json::Object{{"level", "warning"}}}});
    }
    return json::Object{{"name", "twolane-check"}, {"semanticVersion", TWOLANE_VERSION}, {"rules", std::move(rules)}};
  }

  json::Object invocation() const {
    json::Array notifications;
    for (const ParseFailure& failure : report_.failures) {
      const json::Object file{{"artifactLocation", artifact(failure.file)}};
      notifications.emplace_back(
          json::Object{{"level", "error"},
                       {"message", message("the file does not parse: " + llvm::join(failure.errors, "; "))},
                       {"locations", one(json::Object{{"physicalLocation", json::Object(file)}})}});
    }
    for (const BlindSpot& spot : report_.blind_spots) {
      if (spot.kind == Blindness::unparsed_files) continue;
      notifications.emplace_back(
          json::Object{{"level", spot.is_allowed ? "warning" : "error"}, {"message", message(spot.cause)}});
    }
    return json::Object{{"executionSuccessful", report_.is_complete()},
                        {"toolExecutionNotifications", std::move(notifications)}};
  }

  json::Object artifact(const std::string& file) const {
    const std::string relative = shortened(file, report_.root);
    if (relative == file) return json::Object{{"uri", "file://" + percent_encoded(file)}};
    return json::Object{{"uri", percent_encoded(relative)}, {"uriBaseId", root_id}};
  }

  const SourceText& text_of(const std::string& file) { return texts_.try_emplace(file, file).first->second; }

  std::int64_t column_of(const Position& position) {
    const auto starts_character = [](char c) { return (static_cast<unsigned char>(c) & 0xc0U) != 0x80U; };
    return llvm::count_if(sources_.line(position).substr(0, position.column - 1), starts_character) + 1;
  }

  json::Object location(const Position& position, std::string_view text = {}) {
    const Position end = text_of(position.file).end_of_expression(position);
    json::Object region{{"startLine", position.line},
                        {"startColumn", column_of(position)},
                        {"endLine", end.line},
                        {"endColumn", column_of(end)}};
    json::Object physical{{"artifactLocation", artifact(position.file)}, {"region", std::move(region)}};
    json::Object result{{"physicalLocation", std::move(physical)}};
    if (!text.empty()) result["message"] = message(text);
    return result;
  }

  json::Object result(const Finding& finding) {
    json::Array steps;
    json::Array related;
    const auto add_step = [&](const Position& position, std::string_view text) {
      steps.emplace_back(json::Object{{"location", location(position, text)}});
    };
    const bool starts_the_way = finding.check == Check::missing_on_error || finding.check == Check::unheard_rejection;
    if (starts_the_way) add_step(finding.position, "subscribed here");
    for (const Note& note : finding.notes) {
      if (note.is_step) {
        add_step(note.position, note.text);
      } else {
        json::Object other = location(note.position, note.text);
        other["id"] = related.size() + 1;
        related.emplace_back(std::move(other));
      }
    }
    if (!starts_the_way) add_step(finding.position, last_step(finding.check));

    const Id identity =
        id_of(shortened(finding.position.file, report_.root) + "\n" + finding.function_name + "\n" + finding.subject);
    const std::string fingerprint = llvm::utohexstr(identity, true) + ":" + std::to_string(++occurrences_[identity]);
    json::Object fingerprints{{"twolane/v1", fingerprint}};
    if (std::string hash = text_of(finding.position.file).line_hash(finding.position.line); !hash.empty()) {
      fingerprints["primaryLocationLineHash"] = std::move(hash);
    }
    json::Object flow{{"threadFlows", one(json::Object{{"locations", std::move(steps)}})}};
    return json::Object{{"ruleId", std::string(name_of(finding.check))},
                        {"ruleIndex", static_cast<int>(finding.check)},
                        {"level", finding.confidence == Confidence::likely ? "warning" : "note"},
                        {"properties", json::Object{{"confidence", std::string(name_of(finding.confidence))}}},
                        {"message", message(finding.headline())},
                        {"locations", one(location(finding.position))},
                        {"relatedLocations", std::move(related)},
                        {"codeFlows", one(std::move(flow))},
                        {"partialFingerprints", std::move(fingerprints)}};
  }

  const Report& report_;
  Sources& sources_;
  std::map<std::string, SourceText> texts_;
  std::unordered_map<Id, int> occurrences_;
};

}  // namespace

std::string sarif_report(const Report& report, Sources& sources) {
  return pretty(json::Object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                             {"version", "2.1.0"},
                             {"runs", one(SarifWriter(report, sources).run())}});
}

}  // namespace twolane::analyzer
