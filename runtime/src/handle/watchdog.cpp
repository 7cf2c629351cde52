#include "handle/watchdog.hpp"

#include <algorithm>

#include "codec/text.hpp"

namespace twolane::detail {
namespace {

/// A handler has this long to notice its `Timeout` before it counts as slow.
constexpr std::chrono::seconds time_to_give_up{1};

}  // namespace

void Watchdog::Slot::begin(Attempt& attempt, Clock::time_point now) {
  const std::optional<Timeout>& timeout = attempt.subscriber->subscription.timeout;
  const std::lock_guard lock(mutex_);
  attempt_ = &attempt;
  began_ = now;
  slow_after_ = watchdog_.parts_.options.slow_handler_after;
  timed_out_ = false;
  if (timeout) {
    slow_after_ = std::min<Clock::duration>(slow_after_, timeout->duration + time_to_give_up);
    own_stop_.emplace();
    if (watchdog_.stop_requested()) own_stop_->request_stop();
    attempt.stop = &*own_stop_;
  } else {
    own_stop_.reset();
  }
  log_after_ = slow_after_;
}

bool Watchdog::Slot::end() {
  const std::lock_guard lock(mutex_);
  attempt_ = nullptr;
  return timed_out_;
}

Watchdog::Watchdog(const BusParts& parts) : parts_(parts) {
  for (int worker = 0; worker < parts.options.concurrency; ++worker) {
    slots_.emplace_back(*this);
  }
}

void Watchdog::tick(Clock::time_point now) {
  for (Slot& slot : slots_) {
    std::unique_lock lock(slot.mutex_);
    if (slot.attempt_ == nullptr) continue;
    const Attempt& attempt = *slot.attempt_;
    const Clock::duration age = now - slot.began_;
    if (age >= slot.log_after_) {
      slot.log_after_ = 2 * age;
      parts_.reporter.notice(Level::warning,
                             "topic " + quote(attempt.topic()) + ": the handler of message " +
                                 quote(attempt.input.message.properties.message_id) + " is still running after " +
                                 std::to_string(std::chrono::round<std::chrono::seconds>(age).count()) + " s");
    }
    if (!slot.own_stop_ || slot.timed_out_ || age < attempt.subscriber->subscription.timeout->duration) continue;
    slot.timed_out_ = true;
    // The user's stop callbacks run here, so no lock may be held.
    std::stop_source stop = *slot.own_stop_;
    lock.unlock();
    stop.request_stop();
  }
}

void Watchdog::request_stop() {
  stop_.request_stop();
  for (Slot& slot : slots_) {
    std::unique_lock lock(slot.mutex_);
    std::optional<std::stop_source> stop = slot.own_stop_;
    lock.unlock();
    if (stop) stop->request_stop();
  }
}

int Watchdog::running() const {
  return static_cast<int>(std::ranges::count_if(slots_, [](const Slot& slot) {
    const std::lock_guard lock(slot.mutex_);
    return slot.attempt_ != nullptr;
  }));
}

std::vector<Health::SlowHandler> Watchdog::slow_handlers(Clock::time_point now) const {
  std::vector<Health::SlowHandler> slow;
  for (const Slot& slot : slots_) {
    const std::lock_guard lock(slot.mutex_);
    if (slot.attempt_ == nullptr || now - slot.began_ < slot.slow_after_) continue;
    slow.push_back({std::string(slot.attempt_->topic()), slot.attempt_->input.message.properties.message_id,
                    std::chrono::duration_cast<std::chrono::milliseconds>(now - slot.began_)});
  }
  return slow;
}

}  // namespace twolane::detail
