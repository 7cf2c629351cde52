#pragma once

#include <optional>

#include "link/slicer.hpp"
#include "model/options.hpp"

namespace twolane::analyzer {

struct Position {
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;

  auto operator<=>(const Position&) const = default;
  static auto fields(auto& s) { return std::tie(s.file, s.line, s.column); }
};

struct Note {
  Position position;
  std::string text;
  bool is_step = false;  // part of the call chain from the handler to the throw

  static auto fields(auto& s) { return std::tie(s.position, s.text, s.is_step); }
};

struct Finding {
  Check check = Check::non_domain_throw;
  Confidence confidence = Confidence::likely;
  Position position;
  Position guard;  // of a throw; its line is 0 if there is none
  std::string message;
  std::vector<Note> notes;
  std::vector<Position> also_at;  // other lines where a NOLINT suppresses it
  Id function = 0;
  std::string function_name;
  std::string function_file;  // where a finding in a macro's body has its function; otherwise empty
  // Distinguishes it from the other findings in its function, without using a line number.
  std::string subject;
  // For fixes: the literals in the throw's message, and whether a DomainError is known to escape the subscription.
  std::string wording;
  bool domain_error_escapes = false;

  // The order of a report.
  auto order() const { return std::tie(position, check, message); }
  // The message as it is shown, which says so if the finding is only possible.
  std::string headline() const { return (confidence == Confidence::possible ? "possible: " : "") + message; }
  static auto fields(auto& s) {
    return std::tie(s.check, s.confidence, s.position, s.guard, s.message, s.notes, s.also_at, s.function,
                    s.function_name, s.function_file, s.subject, s.wording, s.domain_error_escapes);
  }
};

struct Listener {
  std::string program;
  Position position;
};

struct LaneEscape {
  std::string type;
  Position position;
  bool is_domain_lane = false;
  bool is_unseen = false;  // `type` then names the code that cannot be seen
  bool looks_like_business = false;
  std::string outcome;
};

struct LaneRejection {
  std::string event;
  std::string topic;
  std::vector<Listener> listeners;
};

// One subscription's row of the lane map.
struct Lanes {
  std::string program;
  std::string kind;  // "command", "event" or "handler"
  std::string name;  // the topic, or failing that the message's or the handler's name
  Position position;
  std::vector<LaneEscape> escapes;
  std::vector<LaneRejection> rejections;
};

struct UnseenCall {
  std::string callee;
  Position position;
  bool is_lost = false;  // no file is missing, but what the call runs could not be traced

  static auto fields(auto& s) { return std::tie(s.callee, s.position, s.is_lost); }
};

struct Twins {
  std::string program;
  std::string function;
  std::vector<Position> positions;

  static auto fields(auto& s) { return std::tie(s.program, s.function, s.positions); }
};

struct Analysis {
  std::vector<Finding> findings;  // sorted by position; NOLINT has not been applied
  std::vector<Finding> hidden;    // the same, for those below the option `Confidence`
  std::size_t handlers = 0;
  std::vector<UnseenCall> unseen;
  std::vector<Twins> twins;
  std::vector<Lanes> lanes;  // not stored

  static auto fields(auto& s) { return std::tie(s.findings, s.hidden, s.handlers, s.unseen, s.twins); }
};

enum class LaneMap { skip, build };

Analysis analyse(const Workspace& workspace, const Options& options, LaneMap lane_map = LaneMap::skip);

// Only the findings that the slice decides.
std::vector<Finding> findings_of(const Workspace& workspace, const Slice& slice, const Options& options);

// Grows the slice until it decides them.
std::vector<Finding> findings_of(const Workspace& workspace, Slicer& slicer, const Options& options);

Position position_of(const Workspace& workspace, const Location& location);

}  // namespace twolane::analyzer
