#include "narrator.hpp"

#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>

#include <twolane/observer.hpp>

namespace shop {
namespace {

std::string describe(const twolane::Report& report) {
  const std::string attempt = "attempt " + std::to_string(report.attempt);
  const std::string lane = report.lane ? std::string(to_string(*report.lane)) + " lane: " : "";
  const std::string cause = " (" + report.exception_message + ")";
  switch (report.outcome) {
    case twolane::Outcome::handled:
      if (!report.note.empty()) return report.note;
      return report.attempt == 1 ? "handled" : "handled at " + attempt;
    case twolane::Outcome::rejected:
      return lane + "rejected as " + report.code + ", no retry";
    case twolane::Outcome::retried:
      return lane + "retry in " + std::to_string(report.retry_after.count()) + " ms" + cause;
    case twolane::Outcome::parked:
      return lane + "parked in " + report.service + ".error" + cause;
    case twolane::Outcome::requeued:
      break;
  }
  return "back in its queue";
}

class Narrator : public twolane::Tracer {
 public:
  std::unique_ptr<Span> start_attempt(const twolane::Context& /*context*/) noexcept override {
    return std::make_unique<Step>();
  }
  void inject(twolane::Headers& /*headers*/) noexcept override {}

 private:
  struct Step : Span {
    void end(const twolane::Report& report) noexcept override {
      narrate(report.correlation_id, report.service, report.topic, describe(report));
    }
  };
};

}  // namespace

void narrate(std::string_view correlation_id, std::string_view service, std::string_view topic, std::string_view what) {
  const std::string_view message = topic.substr(topic.rfind('.') + 1);
  // One write for the whole line, since the services share a terminal.
  std::ostringstream line;
  line << "  " << correlation_id << "  " << std::left << std::setw(10) << service << std::setw(27) << message << what
       << '\n';
  std::cout << line.str() << std::flush;
}

std::shared_ptr<twolane::Tracer> make_narrator() { return std::make_shared<Narrator>(); }

}  // namespace shop
