#include "transport/amqp/link.hpp"

#include <poll.h>

#include <algorithm>
#include <random>

#include <twolane/errors.hpp>

namespace twolane::detail::amqp {
namespace {

using namespace std::chrono_literals;

constexpr auto time_to_say_goodbye = 2s;

/// Doubles up to a cap, with jitter so that the clients of a restarted broker do not all reconnect at once.
class Backoff {
 public:
  explicit Backoff(std::chrono::milliseconds cap) : cap_(cap) {}

  std::chrono::milliseconds next() {
    step_ = std::min(step_ * 2, cap_);
    return std::chrono::milliseconds(std::uniform_int_distribution(step_.count() / 2, step_.count())(random_));
  }

 private:
  std::chrono::milliseconds cap_;
  std::chrono::milliseconds step_ = 50ms;
  std::minstd_rand random_{std::random_device()()};
};

}  // namespace

Link::Link(Client& client, const Settings& settings, std::string role, Notify notify)
    : client_(client), settings_(settings), role_(std::move(role)), notify_(std::move(notify)) {}

void Link::connect(const std::function<bool()>& cancelled) {
  if (started_) return;
  // The time that another thread spends here counts against this one too.
  const auto deadline = Clock::now() + settings_.connect_timeout;
  const std::lock_guard lock(lifecycle_mutex_);
  Backoff backoff(1s);
  for (bool told = false; !started_;) {
    if (closing_ || (cancelled && cancelled())) throw ConnectionError("the bus was stopped before it could connect");
    try {
      State state = dial_any();
      connected_ = true;
      thread_ = std::thread(&Link::run, this, std::move(state));
      started_ = true;
    } catch (const LinkError& error) {
      if (error.refusal() || Clock::now() >= deadline) throw ConnectionError(error.what());
      if (!std::exchange(told, true)) {
        notify_(Level::warning, std::string(error.what()) + "; trying for up to " +
                                    std::to_string(settings_.connect_timeout.count()) + " ms");
      }
      pause(std::min<Clock::duration>(backoff.next(), deadline - Clock::now()));
    }
  }
}

void Link::close(Clock::time_point deadline) {
  closing_ = true;
  bell_.ring();
  if (connected_ && !blocked_) {
    std::unique_lock lock(finished_mutex_);
    finished_changed_.wait_until(lock, std::max(deadline, Clock::now() + time_to_say_goodbye),
                                 [this] { return finished_; });
  }
  interrupter_.interrupt();
  const std::lock_guard lock(lifecycle_mutex_);
  if (thread_.joinable()) thread_.join();
}

State Link::dial_any() {
  std::optional<LinkError> refusal;
  std::string failures;
  for (std::size_t tried = 0; tried < settings_.endpoints.size() && !closing_; ++tried) {
    try {
      return dial(settings_.endpoints[endpoint_], settings_, role_, interrupter_);
    } catch (const LinkError& error) {
      interrupter_.forget();
      if (error.refusal()) refusal = error;
      failures += (failures.empty() ? "" : "; ") + std::string(error.what());
      endpoint_ = (endpoint_ + 1) % settings_.endpoints.size();
    }
  }
  if (refusal) throw LinkError(refusal->what(), true);
  throw LinkError(failures);
}

State Link::redial() {
  Backoff backoff(5s);
  std::string told;
  while (!closing_) {
    for (const auto until = Clock::now() + backoff.next(); !closing_ && Clock::now() < until;) {
      pause(std::min<Clock::duration>(until - Clock::now(), 100ms));
      client_.disconnected();
    }
    try {
      State state = dial_any();
      notify_(Level::info, "the " + role_ + " is connected again, to " + settings_.endpoints[endpoint_].display());
      return state;
    } catch (const LinkError& error) {
      if (!closing_ && std::exchange(told, error.what()) != error.what()) notify_(Level::warning, told);
    }
  }
  return nullptr;
}

void Link::run(State state) {
  for (; state; state = redial()) {
    try {
      Connection connection(std::move(state), [this](const auto& reason) { on_blocked(reason); });
      connected_ = true;
      client_.serve(connection);
      connection.close();
    } catch (const std::exception& error) {
      if (!closing_) {
        notify_(Level::warning, "the " + role_ + " lost its connection to " + settings_.endpoints[endpoint_].display() +
                                    ": " + error.what());
      }
      // A node that has just dropped us is the least likely to answer.
      endpoint_ = (endpoint_ + 1) % settings_.endpoints.size();
    }
    connected_ = false;
    blocked_ = false;
    interrupter_.forget();
    client_.disconnected();
  }
  const std::lock_guard lock(finished_mutex_);
  finished_ = true;
  finished_changed_.notify_all();
}

void Link::pause(Clock::duration duration) const {
  pollfd bell{bell_.descriptor(), POLLIN, 0};
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(duration).count();
  if (::poll(&bell, 1, static_cast<int>(std::max<std::int64_t>(milliseconds, 0))) > 0) bell_.silence();
}

void Link::on_blocked(const std::optional<std::string>& reason) {
  blocked_ = reason.has_value();
  if (reason) {
    notify_(Level::warning, "the broker has blocked publishing (" + *reason + "); input stays unacknowledged");
  } else {
    notify_(Level::info, "the broker has unblocked publishing");
  }
}

}  // namespace twolane::detail::amqp
