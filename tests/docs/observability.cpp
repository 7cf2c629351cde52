// The code of docs/operations/logging.md and metrics.md that needs only the runtime.

#include <twolane/twolane.hpp>

namespace observability {

void page_someone(const std::string& text);

class Pager : public twolane::Observer {
  void on_report(const twolane::Report& report) override {
    if (report.outcome == twolane::Outcome::parked) page_someone(twolane::log_line(report));
  }
  bool wants_successes() const override { return false; }
};

void observed() {
  twolane::Bus bus({.url = "amqp://localhost",
                    .service = "products",
                    .observer = twolane::all_of({twolane::log_to_stderr(), std::make_shared<Pager>()})});
}

int readiness_status(const twolane::Bus& bus) { return bus.ready() ? 200 : 503; }

}  // namespace observability
