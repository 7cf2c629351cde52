#pragma once

#include <atomic>
#include <mutex>
#include <string>
#include <vector>

#include "transport/amqp/confirm_tracker.hpp"
#include "transport/amqp/delay_topology.hpp"
#include "transport/amqp/link.hpp"
#include "transport/amqp/topology.hpp"

namespace twolane::detail::amqp {

/// The connection that publishes, with confirms pipelined. The public members are `Transport`'s.
class Publisher final : private Link::Client {
 public:
  Publisher(const Settings& settings, const Notify& notify, std::function<void(const QueueSpec&)> on_declared);

  void connect(const std::function<bool()>& cancelled) { link_.connect(cancelled); }
  void publish(Publication&& publication);
  void expect_taker(std::string topic);
  void close();

  std::size_t header_room() const { return header_room_; }
  bool connected() const { return link_.connected(); }
  bool blocked() const { return link_.blocked(); }
  std::vector<std::string> refusing() const;

 private:
  void serve(Connection& connection) override;
  void disconnected() override;

  /// True when it held anything.
  bool take_inbox();
  void keep_time(std::string_view cause_of_delay);
  void wait(Connection& connection, bool gather);
  /// Sends what may go now. True when it stopped only to let the broker's answers be read.
  bool send_some(Connection& connection, Topology& topology);
  /// False when the entry cannot go now, and the tracker has been told.
  bool prepare(ConfirmTracker::Entry& entry, Topology& topology);
  /// True when there was something to read.
  bool read_events(Connection& connection);

  const std::function<void(const QueueSpec&)> on_declared_;

  // Only the I/O thread uses these.
  ConfirmTracker tracker_;
  DelayTopology delays_{on_declared_};
  const Clock::duration topology_refresh_;
  Clock::time_point forget_delays_at_ = {};
  Channel channel_ = 0;
  Clock::time_point tick_at_ = {};
  std::vector<Publication> taken_;

  mutable std::mutex mutex_;
  std::vector<std::string> refusing_;
  std::vector<Publication> inbox_;
  std::vector<std::string> expected_topics_;
  /// The I/O thread is about to check the inbox, so it need not be woken.
  bool gathering_ = false;
  bool closed_ = false;

  std::atomic<std::size_t> header_room_;
  Link link_;
};

}  // namespace twolane::detail::amqp
