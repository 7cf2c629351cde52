#include "handle/attempt.hpp"

#include <algorithm>

#include "wire/outgoing.hpp"

namespace twolane::detail {

Attempt::Attempt(const BusParts& parts, const Subscriber* subscriber, const QueueSpec& queue, Delivery&& delivery)
    : parts(parts),
      subscriber(subscriber),
      queue(queue),
      receipt(delivery.receipt),
      input(admit(std::move(*delivery.message), delivery.redelivered)) {}

std::string_view Attempt::topic() const {
  return subscriber != nullptr ? subscriber->subscription.topic : input.message.routing_key;
}

std::string_view Attempt::senders_topic() const {
  const std::string& sent = input.message.routing_key;
  return subscriber != nullptr && sent != "#" && subscriber->names(sent) ? sent : topic();
}

Rules Attempt::rules() const {
  if (subscriber == nullptr) return {parts.options.fail_policy.settings()};
  const Subscription& subscription = subscriber->subscription;
  return {subscriber->policy.settings(),
          subscription.refusal,
          subscription.kind == MessageKind::command,
          {.exception = {}, .topic = subscription.topic, .decoded = message.get(), .decoded_type = subscription.type}};
}

void Attempt::add_follow_up(Payload payload, const SendOptions& options) {
  const std::lock_guard lock(mutex_);
  const MessageKind kind = payload.kind;
  const std::size_t ordinal = next_ordinal(payload.topic);
  Envelope follow_up = follow_up_message(std::move(payload), options, input.message, queue.name, ordinal);
  if (parts.options.tracer) parts.options.tracer->inject(follow_up.headers);
  if (!ordinals_.empty()) ++ordinals_[follow_up.routing_key];
  follow_ups.emplace_back(kind, std::move(follow_up));
}

void Attempt::keep_follow_ups(std::size_t count) {
  if (count >= follow_ups.size()) return;
  follow_ups.erase(std::next(follow_ups.begin(), static_cast<std::ptrdiff_t>(count)), follow_ups.end());
  ordinals_.clear();
}

void Attempt::complete_follow_ups() {
  for (Outgoing& follow_up : follow_ups) {
    follow_up.message.headers.insert(outgoing_headers.begin(), outgoing_headers.end());
    if (const auto fault = limit_fault(follow_up.message, parts.transport.header_room())) {
      result = result.unpublishable(follow_up.message.routing_key, *fault);
      keep_follow_ups(0);
      return;
    }
  }
}

void Attempt::release_user_objects() {
  while (!values.empty()) {
    values.pop_back();
  }
  message = {};
  result.thrown.reset();
}

void Attempt::restart(const History& history) {
  release_user_objects();
  input.history = history;
  input.maybe_duplicate = true;
  took_stop_token = false;
  keep_follow_ups(0);
  outgoing_headers.clear();
  result = {};
  is_final = false;
  met_outage = false;
}

std::size_t Attempt::next_ordinal(std::string_view topic) {
  constexpr std::size_t few = 16;
  if (follow_ups.size() < few) {
    return std::ranges::count_if(follow_ups, [&](const Outgoing& each) { return each.message.routing_key == topic; });
  }
  if (ordinals_.empty()) {
    for (const Outgoing& each : follow_ups) {
      ++ordinals_[each.message.routing_key];
    }
  }
  const auto found = ordinals_.find(topic);
  return found == ordinals_.end() ? 0 : found->second;
}

}  // namespace twolane::detail
