#include "transactions/duties.hpp"

#include <poll.h>

#include <algorithm>

#include "codec/text.hpp"

namespace twolane::detail {
namespace {

using namespace std::chrono_literals;

/// A commit wakes the relay. This finds what an instance left behind when it died, and topics whose hold has ended.
constexpr auto idle_look = 5s;
constexpr auto blocked_look = 50ms;
constexpr auto reconnect_wait = 1s;

}  // namespace

Duties::Duties(Store& store, const BusParts& parts, Drive drive) : store_(store), parts_(parts) {
  if (drive == Drive::threads) thread_ = std::thread([this] { serve(); });
}

template <class Action>
bool Duties::guarded(const Action& action) {
  try {
    action();
    if (std::exchange(failing_, false)) parts_.reporter.notice(Level::info, "the outbox and the clean-up work again");
    return true;
  } catch (...) {
    clean_up_.reset();
    connection_.reset();
    if (!std::exchange(failing_, true)) {
      parts_.reporter.notice(Level::warning, "the outbox and the clean-up have stopped, and keep trying: " +
                                                 quote(inspect(std::current_exception()).what()));
    }
    return false;
  }
}

void Duties::expect_commit() {
  has_sent_ = true;
  if (store_.database().announces_commits()) return;
  expects_commit_ = true;
  bell_.ring();
}

bool Duties::step() {
  bool moved = false;
  guarded([&] {
    connect();
    moved = relay_.move_batch(*connection_) == Relay::Progress::moved;
    connection_->take_news();
  });
  return moved;
}

void Duties::stop(Clock::time_point deadline) {
  relay_.end_by(deadline);
  stop_by_ = deadline;
  bell_.ring();
  if (thread_.joinable()) thread_.join();
  clean_up_.reset();
  connection_.reset();
  store_.close_idle();
}

void Duties::serve() {
  const OwnThread own(&parts_.reporter);
  while (stop_by_.load() == Clock::time_point::max()) {
    Clock::time_point next;
    if (!guarded([&] { next = work(); })) next = Clock::now() + reconnect_wait;
    wait_until(next);
  }
  if (has_sent_) guarded([this] { relay_the_rest(); });
}

Clock::time_point Duties::work() {
  connect();
  const Clock::time_point next_clean_up = clean_up_->run();
  const bool still_writing = expects_commit_.exchange(false) && !connection_->await_writers();
  if (still_writing) expects_commit_ = true;
  connection_->take_news();
  const Relay::Progress progress = relay_.move_batch(*connection_);
  // A notification that came with a statement's answer is no longer on the socket.
  if (connection_->take_news() || still_writing || progress == Relay::Progress::moved) return {};
  return std::min(next_clean_up, Clock::now() + (progress == Relay::Progress::idle ? idle_look : blocked_look));
}

void Duties::relay_the_rest() {
  connect();
  while (Clock::now() < stop_by_.load() && relay_.move_batch(*connection_) == Relay::Progress::moved) {
  }
}

void Duties::connect() {
  if (connection_) return;
  // A bus that only sends has not connected yet.
  parts_.transport.connect([this] { return Clock::now() > stop_by_.load(); });
  connection_ = store_.database().connect();
  connection_->prepare_for_duties();
  clean_up_.emplace(*connection_, printable(parts_.options.service), store_.keep_for());
}

void Duties::wait_until(Clock::time_point time) {
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now());
  std::array<pollfd, 2> sources{
      {{bell_.descriptor(), POLLIN, 0}, {connection_ ? connection_->news_descriptor() : -1, POLLIN, 0}}};
  poll(sources.data(), sources.size(), static_cast<int>(std::max<std::int64_t>(wait.count(), 0)));
  bell_.silence();
}

}  // namespace twolane::detail
