#include "api/pending_requests.hpp"

#include <algorithm>

#include "wire/input.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

std::size_t index_of(const std::string& topic, const Awaited& awaited) {
  const auto found = std::ranges::find(awaited.topics, topic);
  return found == awaited.topics.end() ? Awaited::no_topic : found - awaited.topics.begin();
}

}  // namespace

void PendingRequests::add(Request request) {
  by_correlation_.emplace(request.correlation_id, request.id);
  by_deadline_.emplace(request.deadline, request.id);
  std::string id = request.id;
  requests_.emplace(std::move(id), std::move(request));
}

std::optional<PendingRequests::Request> PendingRequests::take(const std::string& id) {
  auto node = requests_.extract(id);
  if (!node) return std::nullopt;
  Request& request = node.mapped();
  by_correlation_.erase({request.correlation_id, request.id});
  by_deadline_.erase({request.deadline, request.id});
  return std::move(request);
}

std::optional<PendingRequests::Match> PendingRequests::take_answered_by(const Envelope& event) {
  const auto awaits_it = [&](const Request& request) {
    return index_of(event.routing_key, request.awaited) != Awaited::no_topic;
  };
  const Request* answered = nullptr;
  if (const auto id = header_text(event.headers, header::request_id)) {
    const auto found = requests_.find(std::string(*id));
    if (found != requests_.end() && awaits_it(found->second)) answered = &found->second;
  } else if (const auto correlation_id = correlation_of(event);
             correlation_id && !event.headers.contains(header::causation_id)) {
    // A service on another library passes on only the correlation id. A twolane service would have passed on the
    // request's id, so its event without one results from some other command.
    for (auto entry = by_correlation_.lower_bound({*correlation_id, ""});
         entry != by_correlation_.end() && entry->first == *correlation_id; ++entry) {
      const Request& request = requests_.at(entry->second);
      if (!awaits_it(request)) continue;
      if (answered != nullptr) return std::nullopt;
      answered = &request;
    }
  }
  if (answered == nullptr) return std::nullopt;
  const std::size_t topic = index_of(event.routing_key, answered->awaited);
  return Match{*take(std::string(answered->id)), topic};
}

std::vector<PendingRequests::Request> PendingRequests::take_due(Clock::time_point now) {
  std::vector<Request> due;
  while (!by_deadline_.empty() && by_deadline_.begin()->first <= now) {
    due.push_back(*take(std::string(by_deadline_.begin()->second)));
  }
  return due;
}

std::optional<Clock::time_point> PendingRequests::next_deadline() const {
  if (by_deadline_.empty()) return std::nullopt;
  return by_deadline_.begin()->first;
}

}  // namespace twolane::detail
