#pragma once

#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "transport/amqp/idle_consumers.hpp"
#include "transport/transport.hpp"

namespace twolane::detail::amqp {

/// Keeps an `expires` policy from deleting the queues that nobody consumes, by giving each a consumer that takes
/// nothing. Its thread and its connection begin with the first such queue.
///
/// There is no other way. Declaring a quorum queue again does not reset its expiry, and a fetch counts as a delivery of
/// its first message.
class Keeper {
 public:
  Keeper(const Settings& settings, Notify notify) : settings_(settings), notify_(std::move(notify)) {}
  ~Keeper() { close(); }

  /// With `ask_again`, a queue that is missing is asked for from time to time.
  void keep(const std::string& queue, bool ask_again = true);
  /// Keeps those of the service's delay queues that exist, and looks now and then for more: another instance may
  /// declare one, and stop.
  void keep_delay_queues();
  /// The queue has just been declared, so it may be new, and have no consumer.
  void on_declared(const QueueSpec& queue);
  void close();

 private:
  struct Kept {
    bool attached = false;
    /// When it was attached, or when to try that.
    Clock::time_point at = {};
    Clock::duration pause = {};
    bool ask_again = false;
  };

  /// With the lock held.
  void wake();
  void run();
  std::unique_ptr<IdleConsumers> connect(const Endpoint& endpoint);
  void serve(IdleConsumers& consumers, const Endpoint& endpoint);
  void find_delay_queues(const Endpoint& endpoint);
  /// The next queue to attach, which counts as attached from now on.
  std::optional<std::string> take_due();
  void on_ended(const std::string& queue);

  const Settings& settings_;
  const Notify notify_;
  Bell bell_;
  Interrupter interrupter_;
  Interrupter finder_interrupter_;
  /// Only the keeper's thread uses these.
  int failed_looks_ = 0;
  std::atomic<Clock::time_point> look_at_ = Clock::time_point::max();
  std::atomic<bool> connected_ = false;
  std::atomic<bool> closing_ = false;

  std::mutex mutex_;
  std::map<std::string, Kept> queues_;
  std::future<void> thread_;
};

}  // namespace twolane::detail::amqp
