#include "pipeline/subscriptions.hpp"

#include <algorithm>

#include "codec/text.hpp"
#include "policy/check_policy.hpp"
#include "wire/input.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

void check_subscription(const Subscription& subscription) {
  check_subscribed_topic(subscription.topic);
  const auto refuse = [&](const char* why) { throw ConfigurationError(describe(subscription) + why); };
  if (subscription.handle == nullptr) refuse(" has an empty handler");
  if (subscription.concurrency && subscription.concurrency->limit < 1) refuse(" has a Concurrency below 1");
  if (const auto timeout = subscription.timeout;
      timeout && (timeout->duration.count() <= 0 || timeout->duration > Retries::longest_wait)) {
    refuse(" has a Timeout that is not positive, or is over 49 days");
  }
}

/// The topics that the subscription's queue is bound to.
std::vector<std::string> bound_topics(const Subscription& subscription) {
  std::vector<std::string> topics{std::string(subscription.topic)};
  for (const std::string& topic : subscription.also_accepts.topics) {
    if (topic == "#" || std::ranges::count(topics, topic) > 0) continue;
    check_topic(topic);
    topics.push_back(topic);
  }
  return topics;
}

QueueSpec chosen_queue(const Subscription& subscription, const std::string& service) {
  const Queue& chosen = subscription.queue;
  QueueSpec queue{chosen.name.empty() ? work_queue_name(service, subscription.topic) : chosen.name, chosen.type,
                  chosen.declare};
  check_queue_name(queue.name);
  if (queue.name == error_queue_name(service) || queue.name == suspect_queue_name(service) ||
      queue.name.starts_with(DelayNames(service).entry + '/')) {
    throw ConfigurationError(describe(subscription) + " names the queue " + quote(queue.name) +
                             ", which the bus keeps for itself");
  }
  return queue;
}

}  // namespace

std::string describe(const Subscription& subscription) { return "the subscription to " + quote(subscription.topic); }

bool Subscriber::names(std::string_view routing_key) const {
  return routing_key == subscription.topic || std::ranges::count(subscription.also_accepts.topics, routing_key) > 0;
}

const Subscriber* WorkQueue::taker_of(const Envelope& message) const {
  const std::string_view routing_key = first_routing_key(message);
  for (const Subscriber* subscriber : subscribers) {
    if (subscriber->names(routing_key)) return subscriber;
  }
  // A message that was addressed to the queue itself has no topic, and is meant for whoever reads the queue.
  const bool has_no_topic = is_own_copy(message) && header_text(message.headers, header::exchange).value_or("").empty();
  if (has_no_topic && subscribers.size() == 1) return subscribers.front();
  const auto lenient = std::ranges::find_if(subscribers, &Subscriber::accepts_anything);
  return lenient == subscribers.end() ? nullptr : *lenient;
}

std::vector<std::string> WorkQueue::commands() const {
  std::vector<std::string> topics;
  for (const Subscriber* subscriber : subscribers) {
    if (subscriber->subscription.kind == MessageKind::command) topics.emplace_back(subscriber->subscription.topic);
  }
  return topics;
}

std::optional<CircuitBreaker> WorkQueue::breaker() const {
  for (const Subscriber* subscriber : subscribers) {
    if (const auto& settings = subscriber->policy.settings().breaker) return settings;
  }
  return std::nullopt;
}

const Subscriber& Subscriptions::add(Subscription subscription, const BusOptions& options) {
  check_subscription(subscription);
  const std::vector<std::string> topics = bound_topics(subscription);
  QueueSpec spec = chosen_queue(subscription, options.service);
  FailPolicy policy = subscription.policy.value_or(options.fail_policy);
  check_policy(policy.settings(), describe(subscription));
  for (const std::string& topic : topics) {
    if (std::ranges::none_of(subscribers_, [&](const Subscriber& other) { return other.names(topic); })) continue;
    throw ConfigurationError("this bus is already subscribed to " + quote(topic) +
                             "; a second handler would get only some of its messages");
  }
  auto queue = std::ranges::find_if(queues_, [&](const WorkQueue& each) { return each.spec->name == spec.name; });
  if (queue == queues_.end()) {
    queue = queues_.insert(queue, {std::make_shared<QueueSpec>(std::move(spec))});
  } else if (queue->spec->type != spec.type || queue->spec->declare != spec.declare) {
    throw ConfigurationError(describe(subscription) + " names the queue " + quote(spec.name) + ", which " +
                             quote(queue->subscribers.front()->subscription.topic) +
                             " already uses with another type or `declare`");
  }

  if (subscription.order_key)
    queue->held_queue = std::make_shared<QueueSpec>(QueueSpec{held_queue_name(queue->spec->name)});
  queue->spec->topics.insert(queue->spec->topics.end(), topics.begin(), topics.end());
  const int workers =
      std::min(subscription.concurrency.value_or(Concurrency{options.concurrency}).limit, options.concurrency);
  subscribers_.push_back({subscribers_.size(), std::move(subscription), std::move(policy), queue->spec, workers});
  queue->subscribers.push_back(&subscribers_.back());
  return subscribers_.back();
}

void Subscriptions::add(Middleware middleware) {
  if (middleware.call == nullptr) throw ConfigurationError("the middleware is empty");
  middleware_.push_back(std::move(middleware));
}

const WorkQueue* Subscriptions::queue_named(std::string_view name) const {
  const auto found = std::ranges::find_if(queues_, [&](const WorkQueue& each) { return each.spec->name == name; });
  return found == queues_.end() ? nullptr : &*found;
}

}  // namespace twolane::detail
