#include "schedule/key_lines.hpp"

#include <algorithm>

#include "intake/quarantine.hpp"

namespace twolane::detail {

void KeyLines::add(Keyed&& message) {
  const Place place = *message.arrival.place;
  const Delivery& delivery = message.arrival.delivery;
  const LineId id{message.key.has_value(), message.key.value_or(place.sequence)};
  now_ = std::max(now_, delivery.arrived);
  Entry added{.arrival = {},
              .line = id,
              .body_hash = message.body_hash,
              .bytes = delivery.message->body.size(),
              .due = delivery.arrived + place.wait,
              .suspect = place.suspect || message.arrival.suspect,
              .starts = place.starts};
  added.arrival = std::move(message.arrival);
  Entry& entry = entries_.emplace_hint(entries_.end(), place.sequence, std::move(added))->second;
  lines_[id].sequences.push_back(place.sequence);
  set_held(entry, message.from_held_queue);
  renew_if_near_limit(place.sequence, entry);
  advance(id);
}

bool KeyLines::add_copy(Arrival& copy, Sequence sequence, std::size_t body_hash) {
  const auto found = entries_.find(sequence);
  if (found == entries_.end()) return false;
  Entry& entry = found->second;
  if (entry.body_hash != body_hash || (!entry.held && entry.state == Entry::State::idle)) return false;
  if (entry.arrival) actions_.drop.push_back(entry.arrival->delivery.receipt);
  entry.arrival = std::move(copy);
  advance(entry.line);
  return true;
}

void KeyLines::tick(Clock::time_point now) {
  now_ = std::max(now_, now);
  while (!waiting_.empty() && waiting_.begin()->first <= now_) {
    advance(entries_.at(waiting_.extract(waiting_.begin()).value().second).line);
  }
  record_next_start();
}

void KeyLines::renew_before(Clock::time_point time) {
  for (auto& [sequence, entry] : entries_) {
    if (!entry.arrival || entry.state != Entry::State::idle || entry.arrival->delivery.arrived >= time) continue;
    if (entry.held) {
      hold(sequence, entry);
    } else {
      lines_.at(entry.line).wants_hold = true;
      advance(entry.line);
    }
  }
}

void KeyLines::stop() {
  if (std::exchange(stopped_, true)) return;
  for (auto& [sequence, entry] : entries_) {
    if (entry.held && entry.arrival && entry.state == Entry::State::idle && !entry.arrival->in_place) {
      hold(sequence, entry);
    }
    advance(entry.line);
  }
}

std::optional<KeyLines::Sequence> KeyLines::next(const std::function<bool(const Arrival&)>& has_room,
                                                 Sequence after) const {
  if (stopped_) return std::nullopt;
  const auto found = std::find_if(ready_.upper_bound(after), ready_.end(),
                                  [&](Sequence sequence) { return has_room(*entries_.at(sequence).arrival); });
  return found == ready_.end() ? std::nullopt : std::optional(*found);
}

std::optional<KeyLines::Sequence> KeyLines::next_alone() const {
  // No move may be in progress, or a crash would leave a message in both the held queue and its original place.
  return recorded_ && !stopped_ && moving_ == 0 && suspects_.contains(*recorded_) ? recorded_ : std::nullopt;
}

Arrival KeyLines::take(Sequence sequence) {
  Entry& entry = entries_.at(sequence);
  Arrival arrival = release(sequence, entry, Entry::State::running);
  // The recorded count includes the run that begins now, which must not count as unfinished yet.
  if (sequence == recorded_) --arrival.place->starts;
  return arrival;
}

void KeyLines::settled(Sequence sequence, std::optional<Clock::duration> comes_back, Clock::time_point now) {
  now_ = std::max(now_, now);
  const auto found = entries_.find(sequence);
  Entry& entry = found->second;
  const LineId id = entry.line;
  if (std::exchange(entry.state, Entry::State::idle) == Entry::State::moving) {
    --moving_;
  } else {
    if (sequence == recorded_) recorded_.reset();
    entry.suspect = false;
    entry.starts = 0;
    entry.due = now + comes_back.value_or(Clock::duration{});
  }
  set_held(entry, comes_back.has_value());
  if (!comes_back) {
    if (entry.arrival) actions_.drop.push_back(entry.arrival->delivery.receipt);
    entries_.erase(found);
    std::deque<Sequence>& line = lines_.at(id).sequences;
    line.erase(std::ranges::find(line, sequence));
    if (line.empty()) lines_.erase(id);
  }
  if (lines_.contains(id)) advance(id);
  record_next_start();
}

std::optional<Clock::time_point> KeyLines::next_due() const {
  return waiting_.empty() ? std::nullopt : std::optional(waiting_.begin()->first);
}

void KeyLines::abandon() {
  const bool stopped = stopped_;
  *this = {};
  stopped_ = stopped;
}

void KeyLines::advance(const LineId& id) {
  Line& line = lines_.at(id);
  const Sequence first = line.sequences.front();
  Entry& head = entries_.at(first);
  // While the first message runs from the work queue, those behind it must stay there too.
  if (head.state == Entry::State::running && !head.held) return;
  const bool waits = head.due > now_;
  if (std::exchange(line.wants_hold, false) || waits || stopped_) hold_rest(line);
  if (head.state != Entry::State::idle || !head.arrival) return;

  if (stopped_ && first == recorded_) {
    --head.starts;
    recorded_.reset();
    hold(first, head);
  } else if (waits) {
    waiting_.emplace(head.due, first);
  } else {
    waiting_.erase({head.due, first});
    // A suspect that has used all its runs is only parked, so it need not run alone.
    const bool runs_alone = head.suspect && (head.starts < starts_to_park || first == recorded_);
    (runs_alone ? suspects_ : ready_).insert(first);
  }
}

void KeyLines::hold_rest(const Line& line) {
  const auto last_held = std::find_if(line.sequences.rbegin(), line.sequences.rend(),
                                      [this](Sequence sequence) { return entries_.at(sequence).held; });
  for (auto sequence = last_held.base(); sequence != line.sequences.end(); ++sequence) {
    hold(*sequence, entries_.at(*sequence));
  }
}

void KeyLines::hold(Sequence sequence, Entry& entry) {
  ++moving_;
  set_held(entry, true);
  actions_.hold.push_back(release(sequence, entry, Entry::State::moving));
}

void KeyLines::set_held(Entry& entry, bool held) {
  if (std::exchange(entry.held, held) == held) return;
  held_ = held ? held_ + 1 : held_ - 1;
  held_bytes_ = held ? held_bytes_ + entry.bytes : held_bytes_ - entry.bytes;
}

void KeyLines::renew_if_near_limit(Sequence sequence, Entry& entry) {
  // The crashes of a suspect ahead of it would raise its count further. A fresh copy has none, and stays a suspect.
  if (entry.arrival->in_place || !(entry.suspect || stopped_)) return;
  if (entry.held) {
    hold(sequence, entry);
  } else {
    lines_.at(entry.line).wants_hold = true;
  }
}

void KeyLines::record_next_start() {
  if (recorded_ || stopped_ || suspects_.empty()) return;
  const Sequence sequence = *suspects_.begin();
  Entry& entry = entries_.at(sequence);
  recorded_ = sequence;
  ++entry.starts;
  hold(sequence, entry);
}

Arrival KeyLines::release(Sequence sequence, Entry& entry, Entry::State state) {
  ready_.erase(sequence);
  suspects_.erase(sequence);
  waiting_.erase({entry.due, sequence});
  entry.state = state;
  Arrival arrival = *std::exchange(entry.arrival, std::nullopt);
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(std::max(entry.due - now_, Clock::duration::zero()));
  arrival.place = {sequence, wait, entry.suspect, entry.starts};
  arrival.suspect = false;
  arrival.in_place = false;
  return arrival;
}

}  // namespace twolane::detail
