#include "replayer.hpp"

#include "parked.hpp"
#include "wire/copies.hpp"

namespace twolane::tool {
namespace {

/// Marks the copies of one run, which may be parked again before it ends.
constexpr const char* replay_id_header = "twolane-replay-id";
/// The publisher keeps each body until its confirm.
constexpr std::size_t most_unanswered_bytes = std::size_t{32} << 20U;

}  // namespace

Replayer::Replayer(const Invocation& invocation, const Mend* mend)
    : invocation_(invocation),
      mend_(mend),
      client_(invocation),
      walk_(client_, invocation),
      publisher_(invocation.dry_run ? nullptr : client_.connect_publisher()) {}

bool Replayer::run(const std::function<bool()>& interrupted) {
  Progress progress(invocation_.dry_run ? "Reading" : "Replaying", {});
  const auto visitor = [this](Walk::Slot slot, const detail::Envelope& message) { visit(slot, message); };
  bool stopped = false;
  while (!stopped && walk_.next_batch(visitor, progress)) {
    await_answers([this] { walk_.keep_alive(); });
    stopped = interrupted();
  }
  walk_.finish();
  return !stopped;
}

void Replayer::visit(Walk::Slot slot, const detail::Envelope& parked_message) {
  if (header_text(parked_message.headers, replay_id_header) == replay_id_) return walk_.do_not_count();
  const Parked parked(parked_message);
  if (!selects(invocation_.selection, parked)) return;

  const std::string queue(parked.queue);
  Target& target = target_for(queue);
  if (!target.problem.empty()) {
    ++target.stayed;
  } else if (invocation_.dry_run) {
    ++target.replayed;
  } else {
    walk_.undecided(slot);
    detail::Envelope message = parked_message;
    if (mend_ != nullptr) mend_->apply_to(message);
    message.headers[replay_id_header] = replay_id_;
    ++unanswered_;
    unanswered_bytes_ += message.body.size();
    last_deadline_ = detail::Clock::now() + invocation_.timeout;
    publisher_->publish({
        .message = detail::replayed_copy(std::move(message), queue, publisher_->header_room()),
        .queue = std::make_shared<detail::QueueSpec>(detail::QueueSpec{.name = queue, .declare = false}),
        .deadline = last_deadline_,
        .done =
            [this, slot, &target](detail::PublishResult result) {
              const std::lock_guard lock(mutex_);
              answers_.push_back({slot, &target, std::move(result)});
              answered_.notify_one();
            },
    });
    // A batch is sized by the bodies before it, and its own may be far larger. The rest of it waits in the socket.
    if (unanswered_bytes_ > most_unanswered_bytes) await_answers([] {});
  }
}

Target& Replayer::target_for(const std::string& queue) {
  const auto [entry, is_new] = targets_.try_emplace(queue);
  Target& target = entry->second;
  if (!is_new) return target;
  if (queue.empty() || queue.size() > detail::max_short_string) {
    target.problem = "no twolane-queue header names the queue that failed";
    return target;
  }
  try {
    if (!client_.queue_exists(queue)) target.problem = "the queue is gone";
  } catch (const amqp::ChannelError& error) {
    target.problem = error.what();
  }
  return target;
}

void Replayer::await_answers(const std::function<void()>& meanwhile) {
  auto tended_at = detail::Clock::now();
  constexpr std::chrono::milliseconds tick{250};
  while (unanswered_ > 0) {
    std::unique_lock lock(mutex_);
    answered_.wait_for(lock, tick, [this] { return !answers_.empty(); });
    const std::vector<Answer> answers = std::exchange(answers_, {});
    lock.unlock();

    unanswered_ -= answers.size();
    for (const auto& [slot, target, result] : answers) {
      if (result.status == detail::PublishResult::Status::confirmed) {
        walk_.remove(slot);
        ++target->replayed;
      } else {
        target->problem = result.reason;
        ++target->stayed;
      }
    }
    if (const auto now = detail::Clock::now(); now - tended_at >= tick) {
      tended_at = now;
      meanwhile();
      // The publisher's thread ends a publication at its deadline, unless it is busy dialling.
      if (now > last_deadline_ + std::chrono::seconds(2)) publisher_->close({});
    }
  }
  unanswered_bytes_ = 0;
}

}  // namespace twolane::tool
