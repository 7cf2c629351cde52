#include "survey.hpp"

#include <algorithm>

#include "transport/amqp/topology.hpp"
#include "wire/names.hpp"

namespace twolane::tool {
namespace {

using Role = SurveyedQueue::Role;

SurveyedQueue queue_from(const Json& listed) {
  SurveyedQueue queue{.name = text_at(listed, "name"),
                      .ready = number_at(listed, "messages_ready"),
                      .unacknowledged = number_at(listed, "messages_unacknowledged"),
                      .arguments = object_at(listed, "arguments"),
                      .policy = text_at(listed, "policy"),
                      .operator_policy = text_at(listed, "operator_policy"),
                      .definition = object_at(listed, "effective_policy_definition"),
                      .measured = listed.contains("messages_ready") && listed.contains("effective_policy_definition")};
  if (queue.arguments.contains("x-message-ttl") && queue.arguments.contains("x-dead-letter-strategy")) {
    queue.role = Role::delay;
    // The total also counts those that are due and that no queue has taken yet.
    queue.ready = std::max(queue.ready, number_at(listed, "messages") - queue.unacknowledged);
  }
  return queue;
}

bool is_declared_by_twolane(const SurveyedQueue& queue) {
  const Headers ours = detail::amqp::queue_arguments({});
  return number_at(queue.arguments, "x-delivery-limit") == header_integer(ours, "x-delivery-limit");
}

class Owners {
 public:
  void add(const std::string& queue, const std::string& service) { services_.emplace(queue, service); }

  /// The service of the queue, or of the queue or service whose name it continues after a slash.
  std::optional<std::string> of(const std::string& queue) const {
    std::string name = queue;
    for (std::size_t end = name.size(); end != std::string::npos; end = name.rfind('/')) {
      name.resize(end);
      if (const auto found = services_.find(name); found != services_.end()) return found->second;
      const auto by_error_queue = services_.find(detail::error_queue_name(name));
      if (name != queue && by_error_queue != services_.end() && by_error_queue->second == name) return name;
    }
    return std::nullopt;
  }

 private:
  std::map<std::string, std::string> services_;
};

}  // namespace

Survey survey_of(const Json& queues, const Json& consumers, const Json& bindings) {
  Survey survey;
  Owners owners;
  std::map<std::string, SurveyedQueue> by_name;
  for (const Json& listed : queues) {
    SurveyedQueue queue = queue_from(listed);
    // Answer queues and watchers' queues end with their process.
    if (queue.arguments.contains("x-expires") && is_declared_by_twolane(queue)) continue;
    if (listed.value("exclusive", false)) continue;
    const std::string service = queue.name.substr(0, queue.name.rfind('.'));
    const bool is_error = queue.name == detail::error_queue_name(service);
    if ((is_error || queue.name == detail::suspect_queue_name(service)) && service.find('/') == std::string::npos &&
        is_declared_by_twolane(queue)) {
      queue.role = is_error ? Role::error : Role::suspect;
      owners.add(queue.name, service);
    }
    const std::string parent = queue.name.substr(0, queue.name.rfind('/'));
    if (is_declared_by_twolane(queue) && queue.name == detail::held_queue_name(parent)) queue.role = Role::held;
    // These two never hold a message of the user's.
    const bool is_lock = queue.name == detail::lock_queue_name(parent);
    const bool is_unheard = queue.name == detail::DelayNames(parent.substr(0, parent.rfind('/'))).unheard();
    if ((is_lock || is_unheard) && is_declared_by_twolane(queue)) continue;
    by_name[queue.name] = std::move(queue);
  }

  for (const Json& consumer : consumers) {
    const auto queue = by_name.find(text_at(object_at(consumer, "queue"), "name"));
    if (queue == by_name.end() || (queue->second.role != Role::work && queue->second.role != Role::held)) continue;
    ++queue->second.consumers;
    const Json arguments = object_at(consumer, "arguments");
    const std::string service = text_at(arguments, detail::consumer_argument::service);
    if (service.empty()) continue;
    owners.add(queue->first, service);
    for (const Json& topic : arguments.value(detail::consumer_argument::commands, Json::array())) {
      if (topic.is_string()) survey.commands.insert(topic.get<std::string>());
    }
  }
  for (const Json& binding : bindings) {
    const auto queue = by_name.find(text_at(binding, "destination"));
    const std::string topic = text_at(binding, "routing_key");
    if (queue != by_name.end() && text_at(binding, "destination_type") == "queue" &&
        text_at(binding, "source") == detail::exchange_of(topic)) {
      queue->second.topics.insert(topic);
    }
  }

  for (auto& [name, queue] : by_name) {
    const std::optional<std::string> service = owners.of(name);
    if (service || is_declared_by_twolane(queue)) survey.services[service.value_or("")].push_back(std::move(queue));
  }
  return survey;
}

std::string text_at(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

std::int64_t number_at(const Json& object, const char* key, std::int64_t otherwise) {
  return object.contains(key) && object[key].is_number() ? object[key].get<std::int64_t>() : otherwise;
}

Json object_at(const Json& object, const char* key) {
  return object.contains(key) && object[key].is_object() ? object[key] : Json::object();
}

}  // namespace twolane::tool
