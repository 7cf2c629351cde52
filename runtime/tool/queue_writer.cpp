#include "queue_writer.hpp"

#include "wire/copies.hpp"
#include "wire/frame_size.hpp"

namespace twolane::tool {

QueueWriter::QueueWriter(const Invocation& invocation, std::string queue)
    : queue_(std::move(queue)), client_(invocation, "writer"), channel_(client_.connection().open_channel()) {
  client_.connection().call(channel_, AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{});
  // Addressed to no queue. A real message that an alarm held up would arrive later, and be there twice. It needs a
  // body: the broker stops reading after the header, and would confirm an empty message before it reports the alarm.
  publish({.body = "?"}, [] {});
  await_confirms();
}

void QueueWriter::put(detail::Envelope message, std::function<void()> confirmed) {
  if (!problem_.empty()) return;
  const std::size_t room = detail::header_room(client_.connection().frame_size());
  publish(detail::unchanged_copy(std::move(message), queue_, room), std::move(confirmed));
}

void QueueWriter::await_confirms() {
  serve_while([this] { return !unconfirmed_.empty(); });
}

void QueueWriter::publish(const detail::Envelope& message, std::function<void()> confirmed) {
  try {
    client_.connection().publish(channel_, message);
    unconfirmed_.push_back({++last_tag_, std::move(confirmed)});
  } catch (const amqp::LinkError& error) {
    give_up(error.what());
  }
  serve_while([this] { return client_.connection().has_unwritten(); });
}

void QueueWriter::serve_while(const std::function<bool()>& busy) {
  // Shorter than a heartbeat of the connection that waits meanwhile.
  constexpr std::chrono::seconds patience{25};
  amqp::Connection& connection = client_.connection();
  try {
    for (auto deadline = detail::Clock::now() + patience; !broken_ && busy();) {
      while (const std::optional<amqp::Event> event = connection.poll()) {
        on_event(*event);
      }
      if (connection.blocked()) {
        give_up("a memory or disk alarm blocks publishing");
      } else if (detail::Clock::now() > deadline) {
        give_up("the broker did not confirm a message in time");
      } else if (!broken_ && busy()) {
        connection.wait(patience);
      }
    }
  } catch (const amqp::LinkError& error) {
    give_up(error.what());
  }
}

void QueueWriter::give_up(std::string problem) {
  problem_ = std::move(problem);
  broken_ = true;
  unconfirmed_.clear();
}

void QueueWriter::on_event(const amqp::Event& event) {
  if (const auto* closed = std::get_if<amqp::ChannelClosed>(&event)) {
    give_up("the broker said " + closed->text);
  } else if (const auto* returned = std::get_if<amqp::Returned>(&event)) {
    if (!returned->message->routing_key.empty()) give_up("the queue is gone");
  } else if (const auto* confirm = std::get_if<amqp::Confirmed>(&event)) {
    if (!confirm->accepted) problem_ = "the queue turned a message away, being full or without a leader";
    for (auto each = unconfirmed_.begin(); each != unconfirmed_.end() && each->tag <= confirm->tag;) {
      if (!confirm->multiple && each->tag != confirm->tag) {
        ++each;
        continue;
      }
      if (confirm->accepted) each->confirmed();
      each = unconfirmed_.erase(each);
    }
  }
}

}  // namespace twolane::tool
