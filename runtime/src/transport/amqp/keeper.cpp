#include "transport/amqp/keeper.hpp"

#include <poll.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "transport/amqp/delay_register.hpp"

namespace twolane::detail::amqp {
namespace {

using namespace std::chrono_literals;

std::string_view server_property(const State& state, std::string_view name) {
  const amqp_table_t& table = *amqp_get_server_properties(state.get());
  for (const amqp_table_entry_t& entry : std::span(table.entries, table.num_entries)) {
    if (view_of(entry.key) == name && entry.value.kind == AMQP_FIELD_KIND_UTF8) return view_of(entry.value.value.bytes);
  }
  return "";
}

}  // namespace

void Keeper::keep(const std::string& queue, bool ask_again) {
  const std::lock_guard lock(mutex_);
  if (closing_) return;
  Kept& kept = queues_[queue];
  kept.pause = {};
  kept.ask_again = kept.ask_again || ask_again;
  if (!kept.attached) kept.at = {};
  wake();
}

void Keeper::keep_delay_queues() {
  const std::lock_guard lock(mutex_);
  look_at_ = Clock::time_point();
  if (!closing_) wake();
}

void Keeper::wake() {
  if (!thread_.valid()) thread_ = std::async(std::launch::async, [this] { run(); });
  bell_.ring();
}

void Keeper::on_declared(const QueueSpec& queue) {
  std::unique_lock lock(mutex_);
  const bool wanted = queue.time_to_live || queues_.contains(queue.name);
  lock.unlock();
  if (wanted) keep(queue.name);
}

void Keeper::close() {
  std::unique_lock lock(mutex_);
  closing_ = true;
  const std::future<void> thread = std::move(thread_);
  lock.unlock();
  if (!thread.valid()) return;
  bell_.ring();
  // Allows time for a clean close, without which the broker logs a warning.
  if (connected_) thread.wait_for(500ms);
  interrupter_.interrupt();
  finder_interrupter_.interrupt();
  thread.wait();
}

void Keeper::run() {
  const std::string warning = "an expires policy could delete the error queue and waiting retries: ";
  // The other connections log an outage, so only a lasting failure is logged here.
  constexpr int failures_to_tell = 12;
  int failures = 0;
  for (std::size_t endpoint = 0; !closing_; endpoint = (endpoint + 1) % settings_.endpoints.size()) {
    try {
      const std::unique_ptr<IdleConsumers> consumers = connect(settings_.endpoints[endpoint]);
      connected_ = true;
      failures = 0;
      serve(*consumers, settings_.endpoints[endpoint]);
      consumers->close();
    } catch (const UnsupportedError& error) {
      notify_(Level::warning, warning + "the broker cannot be asked to keep them, since " + error.what());
      interrupter_.forget();
      return;
    } catch (const std::exception& error) {
      if (++failures == failures_to_tell)
        notify_(Level::warning, warning + "the keeper has no connection: " + error.what());
    }
    connected_ = false;
    interrupter_.forget();
    {
      const std::lock_guard lock(mutex_);
      for (auto& [name, kept] : queues_) {
        if (kept.attached) kept = {.ask_again = kept.ask_again};
      }
    }
    pollfd bell{bell_.descriptor(), POLLIN, 0};
    if (!closing_ && poll(&bell, 1, std::min(failures * 500, 5000)) > 0) bell_.silence();
  }
}

std::unique_ptr<IdleConsumers> Keeper::connect(const Endpoint& endpoint) {
  State state = dial(endpoint, settings_, "keeper", interrupter_);
  if (server_property(state, "product") != "RabbitMQ") throw UnsupportedError("it is not RabbitMQ");
  const std::string_view version = server_property(state, "version");
  int major = 0;
  std::from_chars(version.data(), version.data() + version.size(), major);
  if (major < 4) return idle_consumers_by_argument(std::move(state));
  Connection(std::move(state)).close();
  return idle_consumers_by_amqp10(with_credentials(endpoint, settings_), connection_name(settings_, "keeper"),
                                  interrupter_);
}

void Keeper::serve(IdleConsumers& consumers, const Endpoint& endpoint) {
  while (!closing_) {
    if (const std::optional<std::string> queue = take_due()) {
      if (!consumers.attach(*queue)) on_ended(*queue);
      continue;
    }
    if (Clock::now() >= look_at_.load()) {
      find_delay_queues(endpoint);
      continue;
    }
    for (const std::string& queue : consumers.serve(bell_)) {
      on_ended(queue);
    }
  }
}

void Keeper::find_delay_queues(const Endpoint& endpoint) {
  const DelayNames names(settings_.service);
  std::vector<std::string> queues;
  look_at_ = Clock::now() + 5min;
  try {
    queues = registered_delay_queues(dial(endpoint, settings_, "finder", finder_interrupter_), names);
  } catch (const std::exception&) {
    if (++failed_looks_ == 1) look_at_ = Clock::now() + 2s;
    // Asking for each one logs errors in the broker, but leaves none to expire.
    if (failed_looks_ == 2) queues = delay_queues(names);
  }
  finder_interrupter_.forget();
  for (const std::string& queue : queues) {
    keep(queue, false);
  }
}

std::optional<std::string> Keeper::take_due() {
  const auto now = Clock::now();
  const std::lock_guard lock(mutex_);
  for (auto& [name, kept] : queues_) {
    if (kept.attached || now < kept.at) continue;
    kept.attached = true;
    kept.at = now;
    return name;
  }
  return std::nullopt;
}

void Keeper::on_ended(const std::string& queue) {
  const auto now = Clock::now();
  const std::lock_guard lock(mutex_);
  Kept& kept = queues_[queue];
  if (!kept.ask_again && now - kept.at < 1min) {
    queues_.erase(queue);
    return;
  }
  // A queue that does not exist is asked for less and less often. Another instance may yet declare it.
  kept.pause = now - kept.at > 1min ? 1s : std::clamp<Clock::duration>(4 * kept.pause, 1s, 5min);
  kept.attached = false;
  kept.at = now + kept.pause;
}

}  // namespace twolane::detail::amqp
