#include <twolane/observer.hpp>

#include <algorithm>
#include <array>

#include "codec/text.hpp"
#include "report/stderr_writer.hpp"

namespace twolane {
namespace {

void add(std::string& line, std::string_view key, std::string_view value) {
  if (value.empty()) return;
  if (!line.empty()) line += ' ';
  line.append(key) += '=';
  static constexpr auto is_bare = [] {
    std::array<bool, 256> table{};
    for (char byte = '!'; byte <= '~'; ++byte) {
      table.at(byte) = byte != '"' && byte != '=' && byte != '\\';
    }
    return table;
  }();
  if (value.size() <= 255 && std::ranges::all_of(value, [](unsigned char byte) { return is_bare[byte]; })) {
    line.append(value);
  } else {
    line.append(detail::quote(value));
  }
}

Level level_of(const Report& report) {
  if (report.outcome == Outcome::parked) return Level::error;
  return report.lane == Lane::domain && !report.unheard ? Level::info : Level::warning;
}

class Log : public Observer {
 public:
  explicit Log(std::function<void(Level, std::string_view)> write) : write_(std::move(write)) {}

  void on_report(const Report& report) override {
    if (report.outcome != Outcome::handled) write_(level_of(report), log_line(report));
  }
  void on_notice(const Notice& notice) override { write_(notice.level, log_line(notice)); }
  bool wants_successes() const override { return false; }

 private:
  std::function<void(Level, std::string_view)> write_;
};

/// Several buses may share one.
class StderrLog final : public Log {
 public:
  StderrLog() : Log([this](Level level, std::string_view line) { writer_.add(to_string(level), line); }) {}

  void flush() override { writer_.flush(); }

 private:
  detail::StderrWriter writer_;
};

}  // namespace

std::string_view to_string(Lane lane) noexcept { return lane == Lane::domain ? "domain" : "infrastructure"; }

std::string_view to_string(Outcome outcome) noexcept {
  switch (outcome) {
    case Outcome::handled:
      return "handled";
    case Outcome::rejected:
      return "rejected";
    case Outcome::retried:
      return "retried";
    case Outcome::parked:
      return "parked";
    default:
      return "requeued";
  }
}

std::string_view to_string(Level level) noexcept {
  if (level == Level::info) return "info";
  return level == Level::warning ? "warning" : "error";
}

std::string log_line(const Report& report) {
  std::string line;
  line.reserve(384);
  add(line, "service", report.service);
  add(line, "topic", report.topic);
  add(line, "correlation-id", report.correlation_id);
  if (report.lane) add(line, "error-type", to_string(*report.lane));
  add(line, "attempt", std::to_string(report.attempt));
  add(line, "outcome", to_string(report.outcome));
  if (report.category) add(line, "category", to_string(*report.category));
  if (report.outcome == Outcome::retried) add(line, "retry-after", std::to_string(report.retry_after.count()) + "ms");
  if (report.unheard) add(line, "unheard", "true");
  add(line, "code", report.code);
  add(line, "exception", report.exception_type);
  add(line, "what", report.exception_message);
  add(line, "note", report.note);
  if (report.message_id != report.correlation_id) add(line, "message-id", report.message_id);
  add(line, "thrown-at", report.thrown_at);
  if (report.likely_business_rule) add(line, "likely-business-rule", "true");
  // An outage would repeat it at every retry of every message.
  if (report.outcome == Outcome::parked) add(line, "stack", report.stack);
  return line;
}

std::string log_line(const Notice& notice) {
  std::string line;
  add(line, "service", notice.service);
  // A notice already quotes the untrusted text within it. Quoting the whole again would double its escapes.
  const std::string whole = detail::quote(notice.text, 4096);
  line.append(line.empty() ? "" : " ").append("notice: ");
  for (std::size_t at = 1; at + 1 < whole.size(); ++at) {
    if (whole[at] == '\\' && (whole[at + 1] == '"' || whole[at + 1] == '\\')) ++at;
    line += whole[at];
  }
  return line;
}

std::shared_ptr<Observer> log_to(std::function<void(Level, std::string_view)> write) {
  return std::make_shared<Log>(std::move(write));
}

std::shared_ptr<Observer> log_to_stderr() { return std::make_shared<StderrLog>(); }

}  // namespace twolane
