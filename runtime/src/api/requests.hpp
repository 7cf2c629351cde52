#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "api/callback_thread.hpp"
#include "api/pending_requests.hpp"
#include "api/sender.hpp"

namespace twolane::detail {

/// Sends commands and delivers their answers to the callers. This instance's own temporary queue is bound to every
/// topic that one of its requests awaits. It may also get events that answer none of them.
class Requests {
 public:
  Requests(const BusParts& parts, Sender& sender, Drive drive);

  /// Returns the correlation id. If it throws, `awaited` is not called.
  std::string ask(Payload command, const RequestOptions& options, Awaited awaited);
  /// Calls back for each finished request. False if there was none. Its own thread calls this, except in tests.
  bool step();
  std::optional<Clock::time_point> next_deadline() const;
  /// After the transport has closed: times out the requests that are left.
  void close();

 private:
  struct Ended {
    Awaited awaited;
    std::size_t topic = Awaited::no_topic;
    Envelope answer = {};
    std::optional<RequestFailed> failure = {};
  };

  void listen(const std::vector<std::string_view>& topics);
  void receive(std::vector<Delivery>& deliveries);
  /// With `mutex_` held.
  void acknowledge();
  void on_sent(const std::string& id, const std::exception_ptr& error);
  void finish(Ended& ended);
  void serve();

  const BusParts& parts_;
  Sender& sender_;
  const Drive drive_;
  const std::string queue_;

  /// Held while talking to the broker, and taken before `mutex_`.
  std::mutex listen_mutex_;
  std::optional<SourceId> source_;
  std::set<std::string_view> topics_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  PendingRequests pending_;
  std::vector<Ended> ended_;
  std::vector<Receipt> unacknowledged_;
  Clock::time_point acks_due_ = Clock::time_point::max();
  bool closed_ = false;
  std::thread thread_;
  /// Separate from `thread_`, so that a slow callback delays no future, and a callback may wait for a future.
  CallbackThread callbacks_;
};

}  // namespace twolane::detail
