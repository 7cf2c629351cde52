#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "intake/arrival.hpp"

namespace twolane::detail {

/// The messages of an ordered queue, in one line for each key. Only a line's first message may run, and the next only
/// when that one is settled. It has no I/O, no clock and no lock.
///
/// A line whose first message waits for a retry is moved to the held queue, so that it takes up none of the work
/// queue's prefetch. The copies come back as deliveries and stay unacknowledged. Of each key, the messages in the held
/// queue always come before those in the work queue, so the next owner reads the held queue first.
class KeyLines {
 public:
  using Sequence = std::int64_t;

  struct Keyed {
    /// It has a place, and the sequence numbers grow from one `add` to the next.
    Arrival arrival;
    /// Empty for a message that has no key, and so a line of its own.
    std::optional<std::size_t> key = {};
    /// Tells its copy from that of another message with the same sequence number.
    std::size_t body_hash = 0;
    bool from_held_queue = false;
  };

  struct Actions {
    /// Copy each to the held queue, in this order, and acknowledge it. Answer with `settled`.
    std::vector<Arrival> hold = {};
    /// Duplicates of a copy: acknowledge them.
    std::vector<Receipt> drop = {};
  };

  /// Past either of these in the held queue, no more should be taken from the work queue.
  static constexpr std::size_t most_held = 20'000;
  static constexpr std::size_t most_held_bytes = std::size_t{128} << 20U;

  void add(Keyed&& message);
  /// A copy has come back from the held queue. False when it is no copy of a message here, and was not taken.
  bool add_copy(Arrival& copy, Sequence sequence, std::size_t body_hash);
  void tick(Clock::time_point now);
  /// Copies deliveries older than `time` to the held queue again, so that they do not reach the consumer timeout.
  void renew_before(Clock::time_point time);
  /// From now on nothing runs, and all that came from the work queue is moved to the held queue.
  void stop();

  /// The oldest message after `after` that may run and that `has_room` accepts.
  std::optional<Sequence> next(const std::function<bool(const Arrival&)>& has_room, Sequence after = 0) const;
  /// A suspect whose run is recorded in the held queue. It must run with no other handler.
  std::optional<Sequence> next_alone() const;
  /// Answer with `settled`.
  Arrival take(Sequence sequence);
  /// The broker has confirmed what became of a message that was taken or held: it has ended, or with `comes_back` a
  /// copy is in the held queue. One that had run then waits for that long.
  void settled(Sequence sequence, std::optional<Clock::duration> comes_back, Clock::time_point now);

  bool full() const { return held_ >= most_held || held_bytes_ >= most_held_bytes; }
  std::optional<Clock::time_point> next_due() const;
  Actions take_actions() { return std::exchange(actions_, {}); }
  /// The broker has requeued all of the messages.
  void abandon();

 private:
  /// A message with no key is filed under its sequence number.
  using LineId = std::pair<bool, std::size_t>;

  struct Entry {
    /// Empty from when it is taken or held until its copy comes back.
    std::optional<Arrival> arrival;
    LineId line;
    std::size_t body_hash;
    std::size_t bytes;
    Clock::time_point due;
    bool suspect;
    int starts;
    bool held = false;
    enum class State { idle, moving, running } state = State::idle;
  };

  struct Line {
    std::deque<Sequence> sequences;
    /// Move it to the held queue, as soon as no message of it is running from the work queue.
    bool wants_hold = false;
  };

  struct LineHash {
    std::size_t operator()(const LineId& id) const { return id.second; }
  };

  void advance(const LineId& id);
  void hold_rest(const Line& line);
  void hold(Sequence sequence, Entry& entry);
  void set_held(Entry& entry, bool held);
  void renew_if_near_limit(Sequence sequence, Entry& entry);
  void record_next_start();
  Arrival release(Sequence sequence, Entry& entry, Entry::State state);

  std::map<Sequence, Entry> entries_;
  std::unordered_map<LineId, Line, LineHash> lines_;
  /// First messages of their lines: those that may run, the suspects among them, and those that wait.
  std::set<Sequence> ready_;
  std::set<Sequence> suspects_;
  std::set<std::pair<Clock::time_point, Sequence>> waiting_;
  /// The one suspect whose run is being recorded, or that runs alone.
  std::optional<Sequence> recorded_;

  std::size_t moving_ = 0;
  std::size_t held_ = 0;
  std::size_t held_bytes_ = 0;
  bool stopped_ = false;
  Clock::time_point now_ = {};
  Actions actions_;
};

}  // namespace twolane::detail
