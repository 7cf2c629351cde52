#include "transport/transport.hpp"

#include <future>

namespace twolane::detail {

QueueSpec due_queue(std::string_view service) {
  const DelayNames names(service);
  return {.name = names.due(), .time_to_live = time_to_relay, .dead_letter_exchange = names.out()};
}

Publication publication_of(Envelope&& message, bool is_command, const std::string& service) {
  Publication publication{.message = std::move(message)};
  if (const auto wait = publication.message.delay; wait.count() > 0) {
    const auto kind = is_command ? DelayRoute::Kind::command : DelayRoute::Kind::event;
    publication.delay = std::make_shared<DelayRoute>(DelayRoute{service, wait, kind, publication.message.routing_key});
    enter_delay(publication.message, *publication.delay);
  }
  return publication;
}

Publication retry_publication(Envelope copy, std::chrono::milliseconds wait, const std::string& service) {
  auto route = std::make_shared<DelayRoute>(DelayRoute{service, wait, DelayRoute::Kind::retry, copy.routing_key});
  enter_delay(copy, *route);
  return {.message = std::move(copy), .delay = std::move(route)};
}

PublishResult Transport::publish_and_wait(Publication publication) {
  const auto promise = std::make_shared<std::promise<PublishResult>>();
  std::future<PublishResult> result = promise->get_future();
  const Clock::time_point deadline = publication.deadline;
  publication.done = [promise](PublishResult ended) { promise->set_value(std::move(ended)); };
  publish(std::move(publication));

  // The I/O thread has the best reason for the timeout, but it may be busy connecting.
  constexpr std::chrono::milliseconds leeway{500};
  if (deadline != Clock::time_point::max() && result.wait_until(deadline + leeway) != std::future_status::ready) {
    return {PublishResult::Status::unconfirmed, "the broker did not confirm it in time"};
  }
  return result.get();
}

}  // namespace twolane::detail
