#include <algorithm>
#include <thread>

#include "codec/text.hpp"
#include "commands.hpp"
#include "hazards.hpp"
#include "management.hpp"
#include "terminal.hpp"

namespace twolane::tool {
namespace {

using Role = SurveyedQueue::Role;
using Queues = std::vector<SurveyedQueue>;

const SurveyedQueue* first_unmeasured(const Survey& survey, const std::string& only) {
  for (const auto& [service, queues] : survey.services) {
    const auto queue = std::ranges::find(queues, false, &SurveyedQueue::measured);
    if (queue != queues.end() && (only.empty() || service == only)) return &*queue;
  }
  return nullptr;
}

/// A queue with no statistics shows no policy, and must not pass for a safe one.
Survey measured_survey(const Management& management, const Invocation& invocation) {
  for (const auto deadline = std::chrono::steady_clock::now() + invocation.timeout;;) {
    Survey survey = survey_of(management.list("queues"), management.list("consumers"), management.list("bindings"));
    const SurveyedQueue* unmeasured = first_unmeasured(survey, invocation.service);
    if (unmeasured == nullptr) return survey;
    if (std::chrono::steady_clock::now() > deadline) {
      throw Failure("the broker gives no statistics for the queue " + detail::quote(unmeasured->name) +
                    "; its node may be down, or its metrics collector turned off");
    }
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }
}

std::int64_t messages_in(const Queues& queues, Role role) {
  std::int64_t count = 0;
  for (const SurveyedQueue& queue : queues) {
    if (queue.role == role) count += queue.ready + queue.unacknowledged;
  }
  return count;
}

std::int64_t waiting_in(const Queues& queues) {
  return messages_in(queues, Role::delay) + messages_in(queues, Role::held);
}

Json service_json(const std::string& service, const Queues& queues) {
  Json work = Json::array();
  for (const SurveyedQueue& queue : queues) {
    if (queue.role != Role::work) continue;
    work.push_back({{"name", queue.name},
                    {"topics", queue.topics},
                    {"consumers", queue.consumers},
                    {"ready", queue.ready},
                    {"unacknowledged", queue.unacknowledged}});
  }
  return {{"name", text_or_null(service)},
          {"queues", work},
          {"waiting", waiting_in(queues)},
          {"suspect", messages_in(queues, Role::suspect)},
          {"parked", messages_in(queues, Role::error)}};
}

std::string service_text(const std::string& service, const Queues& queues) {
  std::vector<std::vector<std::string>> rows{{"  QUEUE", "CONSUMERS", "READY", "UNACKED"}};
  for (const SurveyedQueue& queue : queues) {
    if (queue.role != Role::work) continue;
    rows.push_back({"  " + cell(queue.name), std::to_string(queue.consumers), std::to_string(queue.ready),
                    std::to_string(queue.unacknowledged)});
  }
  const auto count = [&](Role role) { return std::to_string(messages_in(queues, role)); };
  return (service.empty() ? "(no running service)" : cell(service)) + ": " + std::to_string(waiting_in(queues)) +
         " waiting, " + count(Role::suspect) + " suspect, " + count(Role::error) + " parked\n" + table(rows) + '\n';
}

std::string hazard_text(const Hazard& hazard) {
  std::string text = (hazard.fails ? "problem: " : "warning: ") + printable(hazard.text) + ".\n";
  for (const std::string& command : hazard.commands) {
    text += "  To exempt them: " + printable(command) + '\n';
  }
  return text;
}

}  // namespace

Exit show_status(const Invocation& invocation) {
  const Management management(invocation);
  Survey survey = measured_survey(management, invocation);
  const Policies policies{management.vhost(), management.list_if_allowed("policies").value_or(Json::array()),
                          management.list_if_allowed("operator-policies").value_or(Json::array())};
  const std::vector<Hazard> hazards = hazards_in(survey, policies, invocation.service);
  const bool ok = std::ranges::none_of(hazards, &Hazard::fails);
  if (!invocation.service.empty()) {
    std::erase_if(survey.services, [&](const auto& entry) { return entry.first != invocation.service; });
    if (survey.services.empty()) {
      throw Failure("no service " + detail::quote(invocation.service) + " has run on the vhost " +
                    detail::quote(management.vhost()));
    }
  }

  if (invocation.json) {
    Json result{{"ok", ok}, {"services", Json::array()}, {"problems", Json::array()}, {"warnings", Json::array()}};
    for (const auto& [service, queues] : survey.services) {
      result["services"].push_back(service_json(service, queues));
    }
    for (const Hazard& hazard : hazards) {
      result[hazard.fails ? "problems" : "warnings"].push_back(
          {{"kind", hazard.kind}, {"queues", hazard.queues}, {"text", hazard.text}, {"commands", hazard.commands}});
    }
    print(json_line(result));
  } else {
    if (survey.services.empty()) print("No service has run on the vhost " + cell(management.vhost()) + ".\n");
    for (const auto& [service, queues] : survey.services) {
      print(service_text(service, queues));
    }
    for (const Hazard& hazard : hazards) {
      print(hazard_text(hazard));
    }
    if (ok) print("No problem found.\n");
  }
  return ok ? Exit::done : Exit::failed;
}

}  // namespace twolane::tool
