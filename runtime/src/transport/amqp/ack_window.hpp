#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "transport/transport.hpp"

namespace twolane::detail::amqp {

/// Which deliveries of one channel may be acknowledged now, and in how few frames.
class AckWindow {
 public:
  struct Frame {
    std::uint64_t tag;
    Disposition disposition;
    /// Covers every delivery up to `tag` that no earlier frame has settled.
    bool multiple;
    bool operator==(const Frame&) const = default;
  };

  void delivered(std::uint64_t tag, Clock::time_point now);
  void awaits_confirms(std::uint64_t tag);
  /// Does nothing with a tag that is unknown or settled already: the broker would close the channel.
  void settle(std::uint64_t tag, Disposition disposition);
  /// Frames for all that is settled. None covers an open delivery, and an open delivery holds none back.
  std::vector<Frame> take_frames();
  /// Frames for what is settled before the oldest open delivery. The rest stays.
  std::vector<Frame> take_frames_in_turn();

  bool has_frames() const { return !settled_.empty(); }
  std::size_t open() const { return open_.size(); }
  /// How many deliveries with a later tag the broker has had no frame for.
  std::size_t unacknowledged_after(std::uint64_t tag) const;
  /// How many deliveries were settled since the oldest open one became the oldest.
  std::size_t overtakings() const { return overtakings_; }
  /// When the oldest open delivery arrived.
  std::optional<Clock::time_point> oldest() const;
  bool oldest_awaits_confirms() const { return !open_.empty() && open_.front().awaits_confirms; }

 private:
  struct Open {
    std::uint64_t tag;
    Clock::time_point arrived;
    bool awaits_confirms = false;
  };

  /// Sorted by tag.
  std::deque<Open> open_;
  std::vector<Frame> settled_;
  std::size_t overtakings_ = 0;
};

}  // namespace twolane::detail::amqp
