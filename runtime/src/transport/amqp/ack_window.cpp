#include "transport/amqp/ack_window.hpp"

#include <algorithm>

namespace twolane::detail::amqp {

void AckWindow::delivered(std::uint64_t tag, Clock::time_point now) {
  // Only a fetched message can arrive out of tag order.
  const bool in_turn = open_.empty() || open_.back().tag < tag;
  open_.insert(in_turn ? open_.end() : std::ranges::lower_bound(open_, tag, {}, &Open::tag), {tag, now});
}

void AckWindow::awaits_confirms(std::uint64_t tag) {
  const auto delivery = std::ranges::lower_bound(open_, tag, {}, &Open::tag);
  if (delivery != open_.end() && delivery->tag == tag) delivery->awaits_confirms = true;
}

void AckWindow::settle(std::uint64_t tag, Disposition disposition) {
  const bool in_turn = open_.empty() || open_.front().tag == tag;
  const auto delivery = in_turn ? open_.begin() : std::ranges::lower_bound(open_, tag, {}, &Open::tag);
  if (delivery == open_.end() || delivery->tag != tag) return;
  overtakings_ = delivery == open_.begin() ? 0 : overtakings_ + 1;
  open_.erase(delivery);
  settled_.push_back({tag, disposition, false});
}

std::vector<AckWindow::Frame> AckWindow::take_frames() {
  std::vector<Frame> frames = take_frames_in_turn();
  frames.insert(frames.end(), settled_.begin(), settled_.end());
  settled_.clear();
  return frames;
}

std::vector<AckWindow::Frame> AckWindow::take_frames_in_turn() {
  if (!std::ranges::is_sorted(settled_, {}, &Frame::tag)) std::ranges::sort(settled_, {}, &Frame::tag);
  std::vector<Frame> frames;
  auto frame = settled_.begin();
  for (; frame != settled_.end() && (open_.empty() || frame->tag < open_.front().tag); ++frame) {
    if (!frames.empty() && frames.back().disposition == frame->disposition) {
      frames.back() = {frame->tag, frame->disposition, true};
    } else {
      frames.push_back(*frame);
    }
  }
  settled_.erase(settled_.begin(), frame);
  return frames;
}

std::size_t AckWindow::unacknowledged_after(std::uint64_t tag) const {
  const auto later = [tag](const auto& each) { return each.tag > tag; };
  return std::ranges::count_if(open_, later) + std::ranges::count_if(settled_, later);
}

std::optional<Clock::time_point> AckWindow::oldest() const {
  if (open_.empty()) return std::nullopt;
  return open_.front().arrived;
}

}  // namespace twolane::detail::amqp
