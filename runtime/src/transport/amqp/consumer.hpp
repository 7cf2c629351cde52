#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "transport/amqp/binding_refresh.hpp"
#include "transport/amqp/link.hpp"
#include "transport/amqp/reader.hpp"

namespace twolane::detail::amqp {

/// The connection that reads queues. It never publishes, so the broker's alarms never block its acks.
/// The public members are `Transport`'s.
class Consumer final : private Link::Client {
 public:
  Consumer(const Settings& settings, Notify notify);

  SourceId open(Source source);
  void prepare(const std::vector<const QueueSpec*>& queues);
  void bind(SourceId source, const std::string& topic);
  void set_flow(SourceId source, bool push);
  void set_prefetch(SourceId source, int prefetch);
  void enforce_prefetch(SourceId source) { ask(source, &Shared::enforce_prefetch); }
  void return_all(SourceId source);
  void count_other_consumers(SourceId source) { ask(source, &Shared::count); }
  void sync();
  void pause();
  void set_paused(bool paused);
  std::optional<Delivery> fetch(SourceId source);
  void awaits_confirms(const Receipt& receipt);
  void settle(const Receipt& receipt, Disposition disposition);
  bool holds(const Receipt& receipt) const;
  void close(Clock::time_point deadline);

  bool connected() const { return !link_.started() || link_.connected(); }
  bool queues_open() const { return queues_open_; }

 private:
  struct Session {
    Connection& connection;
    const std::string& service;
    Topology topology{connection};
    BindingRefresh bindings{connection, topology, service};
    Channel refresh_channel = 0;
    Clock::time_point refresh_at;
    /// Recent deliveries to the readers whose prefetch outlasts a pause in reading, and whether they were many.
    std::int64_t deliveries = 0;
    Clock::time_point counting_since = {};
    bool busy = false;
  };

  /// Work for the I/O thread, which the caller waits for.
  struct Task {
    std::function<void(Session&)> run;
    /// While there is no connection it waits until then, and fails afterwards.
    Clock::time_point patience;
    std::promise<void> done = {};
  };

  /// What other threads know of a reader.
  struct Shared {
    bool push = false;
    bool paused = false;
    int prefetch = 0;
    std::uint64_t generation = 0;
    int unsent = 0;
    /// Asked for, and not done yet.
    bool enforce_prefetch = false;
    bool return_all = false;
    bool count = false;
  };

  void serve(Connection& connection) override;
  void disconnected() override;

  void ask(SourceId source, bool Shared::* what);
  void wait(Session& session, Clock::time_point now, Clock::time_point until);
  void execute(Clock::duration patience, std::function<void(Session&)> run);
  void work_through_inbox(Session& session);
  void acknowledge(Session& session, const std::vector<std::pair<Receipt, Disposition>>& settled);
  void run_task(Session& session);
  void reconcile(Session& session, const std::vector<Shared>& wanted);
  /// Returns the time at which it must be called again.
  Clock::time_point steer(Session& session);
  void refresh(Session& session);
  bool read_events(Session& session);
  void read_all_events(Session& session);
  void on_cancelled(Session& session, Reader& reader);
  void return_all(Session& session, Reader& reader);
  void reopen_later(Session& session, Reader& reader, const std::string& cause, bool timed_out = false);
  void lose(Reader& reader, bool timed_out);
  Reader* reader_on(Channel channel);
  void delete_temporary_queues(Session& session);

  const Settings& settings_;
  const Notify notify_;

  // Only the I/O thread uses these.
  std::deque<Reader> readers_;
  Clock::time_point reconcile_at_ = Clock::time_point::max();
  bool redeclare_ = false;

  mutable std::mutex mutex_;
  std::vector<Shared> shared_;
  std::deque<Task> tasks_;
  std::vector<std::pair<Receipt, Disposition>> settled_;
  std::vector<Receipt> awaiting_confirms_;
  Clock::time_point acks_due_ = Clock::time_point::max();
  Clock::time_point acks_taken_at_ = {};
  bool flow_changed_ = false;
  bool closed_ = false;

  std::atomic<bool> queues_open_ = true;
  Link link_;
};

}  // namespace twolane::detail::amqp
