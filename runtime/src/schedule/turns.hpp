#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

namespace twolane::detail {

/// Which queue a free worker serves next, how many workers each subscription has, and when one job runs alone.
/// It has no I/O, no clock and no lock.
class Turns {
 public:
  /// `limits` says for each subscription how many of its handlers may run at once.
  Turns(std::size_t queues, std::vector<int> limits)
      : limits_(std::move(limits)), handlers_(limits_.size()), in_line_(queues) {}

  bool in_line(std::size_t queue) const { return in_line_[queue] != 0; }

  /// The queue has work.
  void line_up(std::size_t queue) {
    if (std::exchange(in_line_[queue], 1) == 0) line_.push_back(queue);
  }

  /// Makes the queue the next, if it is in line.
  void move_to_front(std::size_t queue) {
    if (std::erase(line_, queue) > 0) line_.push_front(queue);
  }

  /// Takes the first queue out of the line. Nothing while a job runs alone or waits to.
  std::optional<std::size_t> next_queue() {
    if (alone_wanted_ || alone_ || line_.empty()) return std::nullopt;
    const std::size_t queue = line_.front();
    line_.pop_front();
    in_line_[queue] = 0;
    return queue;
  }

  bool has_room(std::size_t subscriber) const { return handlers_[subscriber] < limits_[subscriber]; }

  /// A job with no subscription runs no handler.
  void begin(std::optional<std::size_t> subscriber) {
    ++running_;
    if (subscriber) ++handlers_[*subscriber];
  }

  void end(std::optional<std::size_t> subscriber) {
    --running_;
    alone_ = false;
    if (subscriber) --handlers_[*subscriber];
  }

  /// While this is wanted no other job begins, so that the running ones come to an end.
  void want_alone(bool wanted) { alone_wanted_ = wanted; }

  bool may_begin_alone() const { return alone_wanted_ && running_ == 0; }

  /// Answer with `end`.
  void begin_alone(std::optional<std::size_t> subscriber) {
    begin(subscriber);
    alone_ = true;
  }

  bool alone() const { return alone_; }
  int running() const { return running_; }

 private:
  std::vector<int> limits_;
  std::vector<int> handlers_;
  std::vector<char> in_line_;
  std::deque<std::size_t> line_;
  int running_ = 0;
  bool alone_wanted_ = false;
  bool alone_ = false;
};

}  // namespace twolane::detail
