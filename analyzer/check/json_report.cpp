#include "check/reports.hpp"
#include "model/json_text.hpp"

namespace twolane::analyzer {
namespace {

namespace json = llvm::json;

constexpr int format_version = 1;

json::Object at(const Position& position, std::initializer_list<std::pair<const char*, json::Value>> more) {
  json::Object object{{"file", json_text(position.file)}, {"line", position.line}, {"column", position.column}};
  for (const auto& [key, value] : more)
    object[key] = value;
  return object;
}

template <class Item, class Convert>
json::Value each(const std::vector<Item>& items, Convert convert) {
  json::Array array;
  for (const Item& item : items)
    array.emplace_back(convert(item));
  return array;
}

json::Object describe_finding(const Finding& finding) {
  const auto describe = [](const Note& note) { return at(note.position, {{"message", json_text(note.text)}}); };
  return at(finding.position, {{"check", std::string(name_of(finding.check))},
                               {"confidence", std::string(name_of(finding.confidence))},
                               {"message", json_text(finding.message)},
                               {"function", json_text(finding.function_name)},
                               {"notes", each(finding.notes, describe)}});
}

json::Object describe_escape(const LaneEscape& escape) {
  if (escape.is_unseen) return at(escape.position, {{"unseen", json_text(escape.type)}});
  return at(escape.position, {{"type", json_text(escape.type)},
                              {"lane", escape.is_domain_lane ? "domain" : "infrastructure"},
                              {"outcome", escape.outcome},
                              {"looks_like_business", escape.looks_like_business}});
}

json::Object describe_rejection(const LaneRejection& rejection) {
  const auto describe = [](const Listener& one) { return at(one.position, {{"program", json_text(one.program)}}); };
  return json::Object{{"event", json_text(rejection.event)},
                      {"topic", json_text(rejection.topic)},
                      {"listeners", each(rejection.listeners, describe)}};
}

json::Object describe_lanes(const Lanes& row) {
  return at(row.position, {{"program", json_text(row.program)},
                           {"kind", row.kind},
                           {"name", json_text(row.name)},
                           {"escapes", each(row.escapes, describe_escape)},
                           {"rejections", each(row.rejections, describe_rejection)}});
}

json::Object describe_failure(const ParseFailure& failure) {
  return json::Object{{"file", json_text(failure.file)}, {"errors", each(failure.errors, json_text)}};
}

json::Object describe_blind_spot(const BlindSpot& spot) {
  return json::Object{
      {"kind", std::string(name_of(spot.kind))}, {"message", json_text(spot.cause)}, {"allowed", spot.is_allowed}};
}

}  // namespace

std::string json_report(const Report& report) {
  const Analysis& analysis = report.analysis;
  const auto describe_unseen = [](const UnseenCall& call) {
    return at(call.position, {{"callee", json_text(call.callee)}, {"lost", call.is_lost}});
  };
  json::Object top{{"version", format_version},
                   {"handlers", analysis.handlers},
                   {"findings", each(analysis.findings, describe_finding)},
                   {"hidden", analysis.hidden.size()},
                   {"blind_spots", each(report.blind_spots, describe_blind_spot)},
                   {"unseen", each(analysis.unseen, describe_unseen)},
                   {"unparsed", each(report.failures, describe_failure)}};
  if (!analysis.lanes.empty()) top["lanes"] = each(analysis.lanes, describe_lanes);
  return pretty(std::move(top));
}

}  // namespace twolane::analyzer
