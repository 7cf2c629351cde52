#include "transport/amqp/confirm_tracker.hpp"

#include <algorithm>
#include <utility>

#include "codec/text.hpp"

namespace twolane::detail::amqp {
namespace {

using namespace std::chrono_literals;
using Status = PublishResult::Status;

/// A queue with no leader confirms nothing for a long time, and must not hold up the other routes.
constexpr auto longest_wait_to_go_alone = 2s;
constexpr int not_found = 404;

}  // namespace

void ConfirmTracker::add(Publication&& publication) {
  const Envelope& message = publication.message;
  // We declare the route to a delay queue ourselves, so it says nothing about which queues are bound to a topic.
  const bool to_queue = message.exchange.empty() || publication.delay;
  Route* route =
      &(to_queue
            ? queues_
            : topics_)[publication.delay ? message.exchange + " to " + publication.delay->target : message.routing_key];
  Exchange* exchange = to_queue ? nullptr : &exchanges_[message.exchange];
  waiting_.emplace_back(std::move(publication), route, exchange).serial = ++last_serial_;
}

ConfirmTracker::Entry* ConfirmTracker::next(Clock::time_point now) {
  while (!waiting_.empty()) {
    Entry& entry = waiting_.front();
    if (const auto throttle = throttles_.find(entry.route); throttle != throttles_.end() && !entry.released) {
      hold(throttle->second, waiting_, waiting_.begin());
      continue;
    }
    if (entry.exchange != nullptr && now < entry.exchange->held_until) {
      entry.due = entry.exchange->held_until;
      paused_.splice(paused_.end(), waiting_, waiting_.begin());
      continue;
    }
    const bool must_be_alone = lone_tag_ != 0 || goes_alone(entry);
    return must_be_alone && !unconfirmed_.empty() && now < last_sent_ + longest_wait_to_go_alone ? nullptr : &entry;
  }
  return nullptr;
}

void ConfirmTracker::sent(Clock::time_point now) {
  Entry& entry = waiting_.front();
  entry.tag = ++last_tag_;
  entry.returned = false;
  lone_tag_ = goes_alone(entry) ? entry.tag : 0;
  last_sent_ = now;
  unconfirmed_.splice(unconfirmed_.end(), waiting_, waiting_.begin());
}

void ConfirmTracker::declare_failed(const std::string& reason, bool for_good, Clock::time_point now) {
  if (for_good) {
    fail(waiting_, waiting_.begin(), {Status::refused, reason}, now);
  } else {
    pause(waiting_, waiting_.begin(), reason, now);
  }
}

void ConfirmTracker::exchange_was_missing(Clock::time_point now) {
  const Entry& entry = waiting_.front();
  entry.exchange->held_until = now + grace_;
  notify_(Level::warning, "exchange " + quote(entry.publication.message.exchange) +
                              " was gone and is declared again; its messages wait for subscribers to bind");
}

void ConfirmTracker::on_returned(const Envelope& message) {
  // A return carries no tag. Two publications that are alike in all of this are interchangeable.
  const auto entry = std::ranges::find_if(unconfirmed_, [&](const Entry& candidate) {
    const Envelope& ours = candidate.publication.message;
    return !candidate.returned && ours.properties.message_id == message.properties.message_id &&
           ours.routing_key == message.routing_key && ours.exchange == message.exchange && ours.body == message.body;
  });
  if (entry != unconfirmed_.end()) entry->returned = true;
}

void ConfirmTracker::on_confirmed(const Confirmed& confirm, Clock::time_point now) {
  for (auto entry = unconfirmed_.begin(); entry != unconfirmed_.end() && entry->tag <= confirm.tag;) {
    const auto current = entry++;
    if (confirm.multiple || current->tag == confirm.tag) resolve(current, confirm.accepted, now);
  }
  release(now);
}

void ConfirmTracker::on_channel_closed(const ChannelClosed& closed, Clock::time_point now) {
  if (closed.code != not_found && !unconfirmed_.empty() && unconfirmed_.back().tag == lone_tag_) {
    const auto last = std::prev(unconfirmed_.end());
    if (unconfirmed_.size() == 1) {
      last->route->proven = false;
      fail(unconfirmed_, last, {Status::refused, "the broker refused it: " + closed.text}, now);
    } else {
      // It was sent before the others were confirmed, so the refusal may be for them. It is resent first, and alone.
      unconfirmed_.splice(unconfirmed_.begin(), unconfirmed_, last);
    }
  }
  for (Entry& entry : unconfirmed_) {
    entry.doubtful = closed.code != not_found;
  }
  on_link_lost();
}

void ConfirmTracker::on_link_lost() {
  waiting_.splice(waiting_.begin(), unconfirmed_);
  last_tag_ = lone_tag_ = 0;
  for (auto& entry : exchanges_) {
    entry.second.declared = false;
  }
}

template <class Visit>
void ConfirmTracker::visit_all(const Visit& visit) {
  std::vector<Entries*> lists{&unconfirmed_, &paused_, &waiting_};
  for (auto& entry : throttles_) {
    lists.push_back(&entry.second.held);
  }
  for (Entries* entries : lists) {
    for (auto entry = entries->begin(); entry != entries->end();) {
      visit(*entries, entry++);
    }
  }
}

void ConfirmTracker::expire(Clock::time_point now, const std::string& cause) {
  visit_all([&](Entries& entries, Entries::iterator entry) {
    if (now < entry->publication.deadline) return;
    PublishResult late{Status::unconfirmed, "the broker did not confirm it in time" + cause};
    if (throttles_.contains(entry->route)) late.reason += ": a queue that takes it is full or has no leader";
    if (&entries == &waiting_ && entry == waiting_.begin()) {
      std::exchange(entry->publication.done, [](const PublishResult&) {})(std::move(late));
    } else {
      finish(entries, entry, std::move(late));
    }
  });
}

void ConfirmTracker::tick(Clock::time_point now, const std::string& cause) {
  expire(now, cause);
  if (!waiting_.empty() && now >= waiting_.front().publication.deadline) finish(waiting_, waiting_.begin(), {});
  const auto first_waiting = waiting_.begin();
  for (auto entry = paused_.begin(); entry != paused_.end();) {
    const auto current = entry++;
    if (now >= current->due) waiting_.splice(first_waiting, paused_, current);
  }
  release(now);
}

void ConfirmTracker::drop_needless() {
  visit_all([this](Entries& entries, Entries::iterator entry) {
    const auto& still_needed = entry->publication.still_needed;
    if (still_needed && !still_needed()) finish(entries, entry, {Status::unconfirmed, "it is no longer needed"});
  });
}

void ConfirmTracker::abandon(const std::string& reason) {
  visit_all([&](Entries& entries, Entries::iterator entry) { finish(entries, entry, {Status::unconfirmed, reason}); });
}

std::vector<std::string> ConfirmTracker::refusing() const {
  std::vector<std::string> names;
  names.reserve(throttles_.size());
  for (const auto& entry : throttles_) {
    names.push_back(entry.second.name);
  }
  return names;
}

void ConfirmTracker::throttle(Entries::iterator entry, Clock::time_point now) {
  const std::string& name = entry->publication.message.routing_key;
  Throttle& throttle = throttles_.try_emplace(entry->route, name).first->second;
  if (std::exchange(entry->released, false)) --throttle.released;
  throttle.window = 1;
  // The refusals of all that were in flight together count as one.
  if (now >= throttle.due) {
    constexpr int most_doublings = 8;
    throttle.due = now + std::min<Clock::duration>(50ms * (1 << throttle.refusals), 10s);
    throttle.refusals = std::min(throttle.refusals + 1, most_doublings);
  }
  tell_of_repeat(name, "a queue turned it away, being full or without a leader; later ones are held back", now);
  hold(throttle, unconfirmed_, entry);
}

void ConfirmTracker::hold(Throttle& throttle, Entries& from, Entries::iterator entry) {
  const auto is_later = [&](const Entry& other) { return other.serial > entry->serial; };
  Entries& held = throttle.held;
  held.splice(held.empty() || !is_later(held.back()) ? held.end() : std::ranges::find_if(held, is_later), from, entry);
}

void ConfirmTracker::release(Clock::time_point now) {
  for (auto each = throttles_.begin(); each != throttles_.end();) {
    Throttle& throttle = each->second;
    while (!throttle.held.empty() && now >= throttle.due && throttle.released < throttle.window) {
      throttle.held.front().released = true;
      ++throttle.released;
      waiting_.splice(waiting_.end(), throttle.held, throttle.held.begin());
    }
    each = throttle.held.empty() && throttle.released == 0 ? throttles_.erase(each) : std::next(each);
  }
}

bool ConfirmTracker::goes_alone(const Entry& entry) const {
  return entry.doubtful || !entry.route->proven || entry.publication.message.body.size() > largest_confirmed_;
}

void ConfirmTracker::resolve(Entries::iterator entry, bool accepted, Clock::time_point now) {
  if (entry->tag == lone_tag_) lone_tag_ = 0;
  Route& route = *entry->route;
  route.proven = true;
  entry->doubtful = false;
  largest_confirmed_ = std::max(largest_confirmed_, entry->publication.message.body.size());
  if (!accepted) {
    throttle(entry, now);
  } else if (entry->returned) {
    resolve_unroutable(entry, now);
  } else {
    route.had_taker = true;
    route.taker_missing_since.reset();
    if (entry->released) {
      Throttle& throttle = throttles_.at(&route);
      ++throttle.window;
      // Not to zero: a queue that is drained slowly has room for one now and then.
      throttle.refusals = std::max(throttle.refusals - 1, 0);
    }
    finish(unconfirmed_, entry, {});
  }
}

void ConfirmTracker::resolve_unroutable(Entries::iterator entry, Clock::time_point now) {
  Route& route = *entry->route;
  if (entry->exchange == nullptr) {
    route.declared = false;
    pause(unconfirmed_, entry, "the queue is gone, and will be declared again", now);
    return;
  }
  if (route.had_taker) {
    if (!route.taker_missing_since) route.taker_missing_since = now;
    if (const auto end = *route.taker_missing_since + grace_; now < end) {
      pause(unconfirmed_, entry, "the queue that took it is no longer bound", now);
      entry->due = std::min(entry->due, end);
      return;
    }
  }
  route.had_taker = false;
  route.taker_missing_since.reset();
  fail(unconfirmed_, entry, {Status::unroutable, "no queue takes it"}, now);
}

void ConfirmTracker::fail(Entries& from, Entries::iterator entry, PublishResult result, Clock::time_point now) {
  if (entry->publication.insist) {
    pause(from, entry, result.reason, now);
  } else {
    finish(from, entry, std::move(result));
  }
}

void ConfirmTracker::pause(Entries& from, Entries::iterator entry, const std::string& reason, Clock::time_point now) {
  entry->due = now + std::min<Clock::duration>(50ms * (1 << std::min(entry->failures++, 7)), 5s);
  paused_.splice(paused_.end(), from, entry);
  tell_of_repeat(entry->publication.message.routing_key, reason, now);
}

void ConfirmTracker::tell_of_repeat(const std::string& routing_key, const std::string& reason, Clock::time_point now) {
  const std::string news = "repeating a publish to " + quote(routing_key) + ": " + reason;
  if (news != last_told_ || now > last_told_at_ + 30s) {
    last_told_ = news;
    last_told_at_ = now;
    notify_(Level::warning, news);
  }
}

void ConfirmTracker::finish(Entries& from, Entries::iterator entry, PublishResult result) {
  const auto done = std::move(entry->publication.done);
  if (entry->released) --throttles_.at(entry->route).released;
  from.erase(entry);
  done(std::move(result));
}

}  // namespace twolane::detail::amqp
