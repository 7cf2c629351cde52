#include <twolane/context.hpp>

#include <algorithm>

#include "handle/attempt.hpp"
#include "wire/names.hpp"

namespace twolane {

detail::Attempt& detail::attempt_of(Context& context) noexcept { return context.attempt_; }

void Context::follow_up(detail::Payload payload, const SendOptions& options) {
  attempt_.add_follow_up(std::move(payload), options);
}

std::vector<FollowUp> Context::follow_ups() {
  std::vector<FollowUp> views;
  views.reserve(attempt_.follow_ups.size());
  for (auto& [kind, message] : attempt_.follow_ups) {
    views.push_back({message.routing_key, message.properties.message_id, message.body,
                     kind == detail::MessageKind::command, message.headers});
  }
  return views;
}

Headers& Context::outgoing_headers() noexcept { return attempt_.outgoing_headers; }

void* Context::store(const std::type_info& type, detail::Erased value) {
  // An earlier value of the type stays alive, since outer middleware may hold a reference to it.
  return attempt_.values.emplace_back(&type, std::move(value)).second.get();
}

void* Context::stored(const std::type_info& type) const noexcept {
  const auto latest = std::find_if(attempt_.values.rbegin(), attempt_.values.rend(),
                                   [&](const auto& value) { return *value.first == type; });
  return latest == attempt_.values.rend() ? nullptr : latest->second.get();
}

void* Context::required(const std::type_info& type) const {
  if (void* value = stored(type)) return value;
  throw InvariantError("the context holds no " + detail::demangled(type) +
                       "; is the middleware that sets it given to Bus::use?");
}

const void* Context::decoded(const std::type_info& type) const noexcept {
  return *attempt_.subscriber->subscription.type == type ? attempt_.message.get() : nullptr;
}

std::string_view Context::topic() const noexcept { return attempt_.topic(); }
const std::string& Context::queue() const noexcept { return attempt_.queue.name; }
const std::string& Context::message_id() const noexcept { return attempt_.input.message.properties.message_id; }
const std::string& Context::correlation_id() const noexcept { return attempt_.input.message.properties.correlation_id; }
const Headers& Context::headers() const noexcept { return attempt_.input.message.headers; }
int Context::attempt() const noexcept { return attempt_.number(); }
bool Context::maybe_duplicate() const noexcept { return attempt_.input.maybe_duplicate; }

std::string_view Context::causation_id() const noexcept {
  return header_text(headers(), detail::header::causation_id).value_or("");
}

std::string_view Context::message_context() const noexcept {
  return header_text(headers(), detail::header::message_context).value_or("");
}

std::stop_token Context::stop_token() const noexcept {
  attempt_.took_stop_token = true;
  return attempt_.stop->get_token();
}

}  // namespace twolane
