#include "pipeline/pipeline.hpp"

#include <algorithm>
#include <future>

#include "wire/names.hpp"

namespace twolane::detail {
namespace {

constexpr std::chrono::milliseconds tick_interval{100};

}  // namespace

void Pipeline::start(Drive drive) {
  const std::deque<Subscriber>& subscribers = parts_.subscriptions.subscribers();
  if (subscribers.empty()) return;
  // Declared now, so that a missing permission shows at the start and not at the first failure.
  parts_.transport.open({.queue = {error_queue_name(parts_.options.service)}});
  worker_.open_suspect_queue();
  std::vector<const QueueSpec*> queues;
  for (const WorkQueue& queue : parts_.subscriptions.queues()) {
    queues.push_back(queue.spec.get());
  }
  parts_.transport.prepare(queues);
  scheduler_.start();

  if (drive == Drive::by_hand) {
    // The test's thread is in the handler, so only another can signal its `Timeout`.
    if (std::ranges::any_of(subscribers,
                            [](const Subscriber& each) { return each.subscription.timeout.has_value(); })) {
      every_tick([this] { watchdog_.tick(Clock::now()); });
    }
    return;
  }
  every_tick([this] {
    scheduler_.tick();
    watchdog_.tick(Clock::now());
  });
  has_workers_ = true;
  for (int index = 0; index < parts_.options.concurrency; ++index) {
    threads_.emplace_back([this, &slot = watchdog_.slot(index)] {
      const OwnThread own(&parts_.reporter);
      std::optional<Job> job;
      for (scheduler_.next(job, true); job; scheduler_.next(job, true)) {
        worker_.work(*job, slot);
      }
    });
  }
}

bool Pipeline::step() {
  const OwnThread own(&parts_.reporter);
  scheduler_.tick();
  std::optional<Job> job;
  scheduler_.next(job, false);
  if (!job) return false;
  worker_.work(*job, watchdog_.slot(0));
  scheduler_.end(*job);
  return true;
}

void Pipeline::begin_stop() {
  scheduler_.stop();
  watchdog_.request_stop();
}

Clock::time_point Pipeline::drain() {
  const auto timeout = parts_.options.stop_timeout;
  const auto began = Clock::now();
  auto deadline = began + timeout;
  await_last_deliveries(deadline);
  // A handler is never left running: it may be using things that its program destroys next.
  for (bool told = false; !scheduler_.wait_until_idle(tick_interval);) {
    const auto now = Clock::now();
    if (watchdog_.running() > 0) {
      deadline = now + tick_interval + timeout;
      if (now > began + timeout && !std::exchange(told, true)) {
        parts_.reporter.notice(Level::warning, "stop is still waiting for a handler to return");
      }
    } else if (now >= deadline) {
      break;
    }
  }
  settler_.in_flight().wait_until_below(1, deadline);
  return deadline;
}

void Pipeline::join() {
  {
    const std::lock_guard lock(mutex_);
    ended_ = true;
  }
  ended_changed_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) {
    thread.join();
  }
}

void Pipeline::every_tick(const std::function<void()>& action) {
  threads_.emplace_back([this, action] {
    const OwnThread own(&parts_.reporter);
    std::unique_lock lock(mutex_);
    while (!ended_changed_.wait_for(lock, tick_interval, [this] { return ended_; })) {
      action();
    }
  });
}

void Pipeline::await_last_deliveries(Clock::time_point deadline) {
  if (!has_workers_ || !parts_.transport.state().connected) return;
  // Deliveries keep arriving until the broker has seen the stop, and each must be requeued or copied. On a silent
  // connection the reply never comes, so another thread waits for it, until the transport is closed.
  std::packaged_task<void()> sync([this] { parts_.transport.sync(); });
  const std::future<void> synced = sync.get_future();
  threads_.emplace_back(std::move(sync));
  while (parts_.transport.state().connected && Clock::now() < deadline) {
    if (synced.wait_until(std::min(deadline, Clock::now() + tick_interval)) == std::future_status::ready) return;
  }
}

}  // namespace twolane::detail
