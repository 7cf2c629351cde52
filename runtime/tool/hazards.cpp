#include "hazards.hpp"

#include <algorithm>

#include "codec/text.hpp"
#include "terminal.hpp"

namespace twolane::tool {
namespace {

using detail::quote;

/// A policy must set something, so an exempting one may set a limit of this size.
constexpr std::int64_t no_limit = 2'000'000'000;

struct Harm {
  bool fails;
  const char* effect;
};

/// What the policies' key does to the queue's messages, if it can drop them.
std::optional<Harm> harm_of(const std::string& key, const SurveyedQueue& queue) {
  const std::int64_t value = number_at(queue.definition, key.c_str(), -1);
  const bool is_delay = queue.role == SurveyedQueue::Role::delay;
  std::string overflow = text_at(queue.definition, "overflow");
  if (overflow.empty()) overflow = text_at(queue.arguments, "x-overflow");

  if (key == "message-ttl" && !is_delay) return Harm{true, "drops messages that wait longer"};
  if (key == "message-ttl" && value < number_at(queue.arguments, "x-message-ttl"))
    return Harm{true, "ends delays early"};
  if ((key == "max-length-bytes" || (key == "max-length" && value < no_limit)) && overflow != "reject-publish") {
    return Harm{true, "drops the oldest messages of a full queue"};
  }
  if ((key == "overflow" || key == "dead-letter-strategy") && is_delay &&
      queue.definition[key] != queue.arguments.value("x-" + key, Json())) {
    return Harm{true, "lets the broker drop a delayed message on its way back"};
  }
  if (key == "expires") return Harm{false, "deletes queues, with their messages, when no instance runs for that long"};
  if (key == "delivery-limit" && !is_delay && queue.arguments.contains("x-delivery-limit") && value >= 0 &&
      value < no_limit) {
    constexpr std::int64_t lowest_safe = 3;
    return Harm{value < lowest_safe, "drops a message that crashes or lost connections bring back more often"};
  }
  return std::nullopt;
}

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  }
  return word + '\'';
}

std::string regex_literal(std::string_view text) {
  std::string literal;
  for (const char letter : text) {
    if (std::string_view(R"(\^$.|?*+()[]{})").find(letter) != std::string_view::npos) literal += '\\';
    literal += letter;
  }
  return literal;
}

/// It also covers the queues that the service has yet to declare.
std::string pattern_for(const std::string& service, const std::vector<SurveyedQueue>& queues) {
  std::string names = service.empty() ? "" : regex_literal(service) + R"((\.error|\.suspect)?)";
  for (const SurveyedQueue& queue : queues) {
    const bool covered =
        !service.empty() && (queue.role != SurveyedQueue::Role::work || queue.name.starts_with(service + '/'));
    if (!covered) names += (names.empty() ? "" : "|") + regex_literal(queue.name);
  }
  return "^(" + names + ")(/|$)";
}

/// One policy's effect on one service.
struct Offence {
  std::set<std::string> queues = {};
  std::map<std::string, Harm> keys = {};
  Json definition = {};
};

/// Only one policy of each kind applies to a queue: the one with the highest priority.
std::string exemption(const Policies& policies, bool of_operator, const Offence& offence, const std::string& service,
                      const std::vector<SurveyedQueue>& queues) {
  const Json& rivals = of_operator ? policies.operators : policies.ordinary;
  std::int64_t priority = rivals.empty() ? 1000 : 0;
  for (const Json& rival : rivals) {
    priority = std::max(priority, number_at(rival, "priority") + 1);
  }
  Json kept = offence.definition;
  for (const char* key : {"message-ttl", "max-length", "max-length-bytes", "overflow", "expires", "delivery-limit",
                          "dead-letter-strategy"}) {
    kept.erase(key);
  }
  if (kept.empty()) kept = of_operator ? Json{{"max-length", no_limit}} : Json{{"overflow", "reject-publish"}};
  return std::string("rabbitmqctl ") + (of_operator ? "set_operator_policy" : "set_policy") + " -p " +
         shell_word(policies.vhost) + " --priority " + std::to_string(priority) + " --apply-to queues " +
         shell_word("twolane-" + (service.empty() ? "queues" : service)) + ' ' +
         shell_word(pattern_for(service, queues)) + ' ' + shell_word(kept.dump());
}

/// The definition of the named policy; nothing when the login may not see it.
std::optional<Json> definition_of(const Json& policies, const std::string& name) {
  for (const Json& policy : policies) {
    if (text_at(policy, "name") == name) return object_at(policy, "definition");
  }
  return std::nullopt;
}

void add_policy_hazards(const std::string& service, const std::vector<SurveyedQueue>& queues, const Policies& policies,
                        bool of_operator, std::vector<Hazard>& hazards) {
  std::map<std::string, Offence> offences;
  for (const SurveyedQueue& queue : queues) {
    const std::string& name = of_operator ? queue.operator_policy : queue.policy;
    if (name.empty()) continue;
    const Json definition =
        definition_of(of_operator ? policies.operators : policies.ordinary, name).value_or(queue.definition);
    for (const auto& [key, value] : definition.items()) {
      const std::optional<Harm> harm = queue.definition.contains(key) ? harm_of(key, queue) : std::nullopt;
      if (!harm) continue;
      Offence& offence = offences[name];
      offence.definition = definition;
      offence.queues.insert(queue.name);
      // What it does to a work or error queue says more than what it does to a delay queue.
      if (queue.role != SurveyedQueue::Role::delay || !offence.keys.contains(key)) offence.keys[key] = *harm;
    }
  }
  for (const auto& [name, offence] : offences) {
    Hazard hazard{.kind = "policy",
                  .fails = false,
                  .queues = {offence.queues.begin(), offence.queues.end()},
                  .text = (of_operator ? "the operator policy " : "the policy ") + quote(name) + " applies to " +
                          (service.empty() ? "queues of twolane's" : "the queues of " + quote(service)),
                  .commands = {exemption(policies, of_operator, offence, service, queues)}};
    for (const auto& [key, harm] : offence.keys) {
      hazard.fails = hazard.fails || harm.fails;
      hazard.text += "; its " + key + " of " + offence.definition[key].dump() + ' ' + harm.effect;
    }
    hazards.push_back(std::move(hazard));
  }
}

void add_unread_queues(const std::vector<SurveyedQueue>& queues, std::vector<Hazard>& hazards) {
  for (const SurveyedQueue& queue : queues) {
    // A service that fetches one message at a time has no consumer, and holds a message.
    const bool is_read = queue.role == SurveyedQueue::Role::work || queue.role == SurveyedQueue::Role::held;
    if (!is_read || queue.consumers + queue.unacknowledged > 0 || queue.ready == 0) continue;
    hazards.push_back({.kind = "no_consumer",
                       .queues = {queue.name},
                       .text = "the queue " + quote(queue.name) + " holds " + messages(queue.ready) +
                               " and has no consumer: its service is down, has an open circuit breaker, or no longer "
                               "subscribes to its topic"});
  }
}

void add_shared_commands(const Survey& survey, const std::string& only, std::vector<Hazard>& hazards) {
  for (const std::string& topic : survey.commands) {
    Hazard hazard{
        .kind = "shared_command", .queues = {}, .text = "the command " + quote(topic) + " is taken by each of"};
    bool wanted = only.empty();
    for (const auto& [service, queues] : survey.services) {
      for (const SurveyedQueue& queue : queues) {
        if (!queue.topics.contains(topic)) continue;
        hazard.text += (hazard.queues.empty() ? " " : ", ") + quote(queue.name);
        hazard.queues.push_back(queue.name);
        wanted = wanted || service == only;
      }
    }
    hazard.text += ", so it is carried out more than once";
    if (wanted && hazard.queues.size() > 1) hazards.push_back(std::move(hazard));
  }
}

}  // namespace

std::vector<Hazard> hazards_in(const Survey& survey, const Policies& policies, const std::string& service) {
  std::vector<Hazard> hazards;
  for (const auto& [name, queues] : survey.services) {
    if (!service.empty() && name != service) continue;
    add_policy_hazards(name, queues, policies, false, hazards);
    add_policy_hazards(name, queues, policies, true, hazards);
    add_unread_queues(queues, hazards);
  }
  add_shared_commands(survey, service, hazards);
  return hazards;
}

}  // namespace twolane::tool
