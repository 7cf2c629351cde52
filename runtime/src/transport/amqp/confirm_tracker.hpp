#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "transport/amqp/events.hpp"
#include "transport/transport.hpp"

namespace twolane::detail::amqp {

/// Publications, from when they are handed over until the broker answers for them: which goes next, which answer is
/// whose, and which is repeated. It does no I/O. One channel carries them all, so they reach the broker in order.
///
/// The broker refuses a publish by closing the channel, without saying which one it was. So a publication that might be
/// refused (the first on its route, or the largest yet) is sent alone. A refusal then identifies it, and nothing else
/// has to be repeated.
///
/// A publication that one queue nacks has still reached the other queues, and does so again at each repeat. So that
/// route is throttled: one publication is repeated, with a growing wait, and the rest are held. Each confirm then lets
/// one more be in flight, until none is held.
class ConfirmTracker {
 public:
  /// A topic, or a queue that is addressed through the default exchange.
  struct Route {
    /// For a queue: it has been declared, and not found missing since.
    bool declared = false;
    bool proven = false;
    bool had_taker = false;
    std::optional<Clock::time_point> taker_missing_since = {};
  };

  struct Exchange {
    bool declared = false;
    bool seen_before = false;
    Clock::time_point held_until = {};
  };

  struct Entry {
    Publication publication;
    Route* route = nullptr;
    /// Null for a message to a queue.
    Exchange* exchange = nullptr;
    std::uint64_t tag = 0;
    int failures = 0;
    bool returned = false;
    bool doubtful = false;
    Clock::time_point due = {};
    /// Its place in the order in which they were added.
    std::uint64_t serial = 0;
    /// Its route's throttle has released it, and counts it as in flight.
    bool released = false;
  };

  /// `grace` is the time in which consumers restore bindings that were deleted.
  ConfirmTracker(Clock::duration grace, Notify notify) : grace_(grace), notify_(std::move(notify)) {}

  void add(Publication&& publication);
  /// A queue is known to be bound for this topic, so that an unroutable message means that a binding is missing.
  void expect_taker(const std::string& topic) { topics_[topic].had_taker = true; }

  /// The entry to send now, if any. Answer with `sent`, `declare_failed` or `exchange_was_missing`.
  Entry* next(Clock::time_point now);
  void sent(Clock::time_point now);
  void declare_failed(const std::string& reason, bool for_good, Clock::time_point now);
  void exchange_was_missing(Clock::time_point now);

  void on_returned(const Envelope& message);
  void on_confirmed(const Confirmed& confirm, Clock::time_point now);
  void on_channel_closed(const ChannelClosed& closed, Clock::time_point now);
  void on_link_lost();

  /// Fails the publications whose deadline has passed, and resumes those whose pause is over.
  void tick(Clock::time_point now, const std::string& cause);
  /// Checks only the deadlines, for use while the entry from `next` is being prepared. That entry's callback is called,
  /// but the entry stays until `tick`.
  void expire(Clock::time_point now, const std::string& cause);
  /// For a new connection: ends the publications whose `still_needed` says no.
  void drop_needless();
  void abandon(const std::string& reason);
  bool empty() const { return waiting_.empty() && unconfirmed_.empty() && paused_.empty() && throttles_.empty(); }
  /// The routing keys of the throttled routes.
  std::vector<std::string> refusing() const;
  std::size_t unconfirmed() const { return unconfirmed_.size(); }
  std::size_t waiting() const { return waiting_.size(); }

 private:
  using Entries = std::list<Entry>;

  struct Throttle {
    std::string name;
    /// Oldest first.
    Entries held = {};
    int released = 0;
    int window = 1;
    int refusals = 0;
    Clock::time_point due = {};
  };

  void throttle(Entries::iterator entry, Clock::time_point now);
  static void hold(Throttle& throttle, Entries& from, Entries::iterator entry);
  /// Releases the publications that the throttles allow, and removes the throttles that hold nothing more.
  void release(Clock::time_point now);
  void tell_of_repeat(const std::string& routing_key, const std::string& reason, Clock::time_point now);
  /// Calls `visit` with each entry and its list. `visit` may remove that entry.
  template <class Visit>
  void visit_all(const Visit& visit);
  bool goes_alone(const Entry& entry) const;
  void resolve(Entries::iterator entry, bool accepted, Clock::time_point now);
  void resolve_unroutable(Entries::iterator entry, Clock::time_point now);
  void fail(Entries& from, Entries::iterator entry, PublishResult result, Clock::time_point now);
  void pause(Entries& from, Entries::iterator entry, const std::string& reason, Clock::time_point now);
  void finish(Entries& from, Entries::iterator entry, PublishResult result);

  const Clock::duration grace_;
  const Notify notify_;
  std::map<std::string, Route> topics_;
  std::map<std::string, Route> queues_;
  std::map<std::string, Exchange> exchanges_;

  Entries waiting_;
  Entries unconfirmed_;
  Entries paused_;
  std::map<const Route*, Throttle> throttles_;
  std::uint64_t last_serial_ = 0;
  std::uint64_t last_tag_ = 0;
  /// The tag of the publication that is being sent alone, or zero.
  std::uint64_t lone_tag_ = 0;
  Clock::time_point last_sent_ = {};
  std::size_t largest_confirmed_ = std::size_t{64} << 10U;
  std::string last_told_;
  Clock::time_point last_told_at_ = {};
};

}  // namespace twolane::detail::amqp
