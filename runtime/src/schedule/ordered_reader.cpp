#include "schedule/ordered_reader.hpp"

#include <algorithm>

#include "handle/handle.hpp"
#include "intake/quarantine.hpp"
#include "wire/ids.hpp"
#include "wire/names.hpp"

namespace twolane::detail {
namespace {

constexpr std::chrono::seconds ping_interval{1};
constexpr int largest_prefetch = 65535;

std::size_t body_hash(const Arrival& arrival) { return std::hash<std::string>()(arrival.delivery.message->body); }

/// A message with no body, for the lock queue or as a fence.
Publication marker(std::shared_ptr<const QueueSpec> queue, const std::string& id, std::function<void()> then) {
  return {.message = {.routing_key = queue->name, .headers = {{header::fence, id}}},
          .queue = std::move(queue),
          .insist = true,
          .done = [then = std::move(then)](const PublishResult&) { then(); }};
}

}  // namespace

OrderedReader::OrderedReader(const BusParts& parts, const WorkQueue& queue, OnEvent on_event)
    : QueueReader(parts, queue, std::move(on_event)),
      lock_queue_(std::make_shared<QueueSpec>(
          QueueSpec{.name = lock_queue_name(queue.spec->name), .single_active_consumer = true})),
      timeout_(parts.options.max_delivery_wait),
      breaker_(queue.breaker()) {}

void OrderedReader::open() {
  // The broker keeps the order of requeued messages only if one consumer receives all of them again at once. So the
  // prefetch is fixed, and has room for messages that wait behind others of their key.
  const int prefetch =
      parts_.options.prefetch == automatic_prefetch ? std::max(256, 8 * workers()) : parts_.options.prefetch;
  work_ = open_feed({.queue = *queue_.spec, .prefetch = prefetch, .commands = queue_.commands()},
                    &OrderedReader::receive_work);
  held_ = open_feed({.queue = *queue_.held_queue, .prefetch = largest_prefetch}, &OrderedReader::receive_held);
  lock_ = open_feed({.queue = *lock_queue_, .prefetch = 64}, &OrderedReader::receive_ping);
}

void OrderedReader::stop(Clock::time_point now) {
  stopped_ = true;
  lines_.tick(now);
  lines_.stop();
  for (auto& [sequence, arrival] : std::exchange(recovered_, {})) {
    unkeyed_.push_back({.arrival = std::move(arrival), .from_held_queue = true});
  }
}

void OrderedReader::tick(Clock::time_point now) {
  now_ = now;
  lines_.tick(now);
  if (now < renew_at_) return;
  renew_at_ = now + timeout_.longest_wait() / 8;
  if (!stopped_) lines_.renew_before(now - timeout_.longest_wait());
}

void OrderedReader::act(Deferred& deferred) {
  if (!started_) return;
  set_flow(lock_, true);
  // A recovery is finished even at a stop: messages in flight to a cancelled consumer count as redelivered.
  set_flow(held_, role_ == Role::recovering || (role_ == Role::owner && !stopped_));
  set_flow(work_, role_ == Role::owner && !stopped_ && !lines_.full());

  // After ownership is given up, the running handlers must end before the same messages are read again.
  if (role_ == Role::standby && !stopped_ && handed_out_ == 0 && !reading_keys_ && !pinging_ && now_ >= ping_at_) {
    pinging_ = true;
    ping_at_ = now_ + ping_interval;
    deferred.publish.push_back(marker(lock_queue_, {}, [this] { on_event_([this] { pinging_ = false; }); }));
  }
  if (std::exchange(fence_wanted_, false)) deferred.publish.push_back(marker(queue_.held_queue, fence_, [] {}));

  KeyLines::Actions actions = lines_.take_actions();
  for (const Receipt& receipt : actions.drop) {
    parts_.transport.settle(receipt, Disposition::ack);
  }
  for (Arrival& arrival : actions.hold) {
    deferred.give_back.push_back(hand_out(std::move(arrival)));
  }
  if (stopped_ && handed_out_ == 0 && !reading_keys_) hold_unkeyed(deferred);
}

bool OrderedReader::has_job(const Turns& turns) const {
  return !stopped_ && ((!reading_keys_ && !unkeyed_.empty()) || next(turns));
}

void OrderedReader::take_job(const Turns& turns, Job& job) {
  if (!reading_keys_ && !unkeyed_.empty()) {
    reading_keys_ = true;
    job.kind = Job::Kind::errand;
    const auto messages = std::make_shared<std::vector<KeyLines::Keyed>>(std::exchange(unkeyed_, {}));
    job.errand = [this, messages, term = term_] { read_keys(*messages, term); };
    return;
  }
  const KeyLines::Sequence sequence = *next(turns);
  job.delivery = hand_out(lines_.take(sequence));
  if (!breaker_open()) return;
  job.delivery.arrival.fetched = probing_ = true;
  last_probe_ = sequence;
}

void OrderedReader::take_alone(Job& job) {
  job.kind = Job::Kind::run;
  job.delivery = hand_out(lines_.take(*lines_.next_alone()));
}

void OrderedReader::finished(const Finish& finish) {
  if (finish.fetched) probing_ = false;
  if (!finish.succeeded || !breaker_) return;
  const bool was_open = breaker_->open();
  breaker_->succeeded(finish.fetched);
  if (was_open && !breaker_->open()) notice(Level::info, Breaker::closed_notice);
}

bool OrderedReader::failed(const FailedMessage& message, Clock::time_point now) {
  const bool was_open = breaker_->open();
  const bool excused = breaker_->failed(message, now);
  if (!was_open && breaker_->open()) notice(Level::error, Breaker::opened_notice);
  return excused;
}

std::optional<Clock::time_point> OrderedReader::next_probe() const {
  return breaker_open() ? std::optional(breaker_->probe_at()) : std::nullopt;
}

OrderedReader::Feed OrderedReader::open_feed(Source source, void (OrderedReader::*receive)(Delivery&&)) {
  source.one_consumer = true;
  source.on_deliveries = [this, receive](std::vector<Delivery>& deliveries) {
    on_event_([&] {
      for (Delivery& delivery : deliveries) {
        (this->*receive)(std::move(delivery));
      }
    });
  };
  source.on_lost = [this](std::optional<Clock::duration> timed_out_after) {
    on_event_([&] {
      if (timed_out_after) timeout_.timed_out_after(*timed_out_after, now_);
      resign();
    });
  };
  return {parts_.transport.open(std::move(source))};
}

void OrderedReader::set_flow(Feed& feed, bool push) {
  if (std::exchange(feed.pushing, push) != push) parts_.transport.set_flow(feed.source, push);
}

void OrderedReader::receive_ping(Delivery&& delivery) {
  parts_.transport.settle(delivery.receipt, Disposition::ack);
  if (role_ != Role::standby || stopped_ || handed_out_ > 0 || reading_keys_) return;
  role_ = Role::recovering;
  fence_ = random_id();
  fence_wanted_ = true;
}

void OrderedReader::receive_held(Delivery&& delivery) {
  // Deliveries that were in flight when ownership was given up are requeued with the rest.
  if (role_ == Role::standby) return;
  const std::optional<Place> place = read_place(*delivery.message);
  if (const auto fence = header_text(delivery.message->headers, header::fence); fence && !place) {
    parts_.transport.settle(delivery.receipt, Disposition::ack);
    if (role_ == Role::recovering && *fence == fence_) end_recovery();
    return;
  }
  Arrival arrival = examined(std::move(delivery), true);
  arrival.place = place.value_or(Place{});
  const KeyLines::Sequence sequence = arrival.place->sequence;
  const std::size_t hash = body_hash(arrival);
  if (role_ == Role::owner && lines_.add_copy(arrival, sequence, hash)) return remember(hash);
  if (stopped_) {
    unkeyed_.push_back({.arrival = std::move(arrival), .from_held_queue = true});
  } else if (role_ == Role::recovering) {
    recovered_.emplace(sequence, std::move(arrival));
  } else if (place && may_come_again_.contains(hash)) {
    // A repeated publish, or a late one from the last owner. It would run after newer messages of its key.
    parts_.transport.settle(arrival.delivery.receipt, Disposition::ack);
  } else {
    add_unkeyed(std::move(arrival), false);
  }
}

void OrderedReader::receive_work(Delivery&& delivery) {
  if (role_ != Role::owner) return;
  add_unkeyed(examined(std::move(delivery), counts_returns(*queue_.spec)), false);
}

Arrival OrderedReader::examined(Delivery&& delivery, bool counted) const {
  Arrival arrival = arrival_of(std::move(delivery));
  arrival.suspect = is_suspect(arrival.delivery, counted);
  // The held queue keeps the order, so a copy does no harm, and a clean stop never requeues a message twice.
  arrival.in_place = counted && !arrival.delivery.redelivered;
  return arrival;
}

void OrderedReader::add_unkeyed(Arrival&& arrival, bool from_held_queue) {
  Place& place = arrival.place ? *arrival.place : arrival.place.emplace();
  // A copy keeps its number, so that it still sorts before the copies that are made later.
  place.sequence = last_sequence_ = std::max(last_sequence_ + 1, from_held_queue ? place.sequence : 0);
  unkeyed_.push_back({.arrival = std::move(arrival), .from_held_queue = from_held_queue});
}

void OrderedReader::end_recovery() {
  role_ = Role::owner;
  last_sequence_ = 0;
  for (auto each = recovered_.begin(); each != recovered_.end(); ++each) {
    // A crash between a copy and the ack of its original leaves both. The later one has the newer state.
    const auto later = std::next(each);
    if (later != recovered_.end() && later->first == each->first &&
        later->second.delivery.message->body == each->second.delivery.message->body) {
      parts_.transport.settle(each->second.delivery.receipt, Disposition::ack);
    } else {
      add_unkeyed(std::move(each->second), true);
    }
  }
  recovered_.clear();
}

void OrderedReader::resign() {
  if (std::exchange(role_, Role::standby) == Role::standby) return;
  ++term_;
  ping_at_ = now_ + ping_interval;
  lines_.abandon();
  recovered_.clear();
  unkeyed_.clear();
  // Running messages are requeued too, or another instance could start the messages behind them.
  for (Feed* feed : {&held_, &work_}) {
    feed->pushing = false;
    parts_.transport.return_all(feed->source);
  }
}

void OrderedReader::remember(std::size_t body_hash) {
  if (may_come_again_.size() > 4 * KeyLines::most_held) may_come_again_.clear();
  may_come_again_.insert(body_hash);
}

void OrderedReader::read_keys(std::vector<KeyLines::Keyed>& messages, std::uint64_t term) {
  for (KeyLines::Keyed& message : messages) {
    const Arrival& arrival = message.arrival;
    message.body_hash = body_hash(arrival);
    if (!arrival.subscriber) continue;
    message.key = key_of(parts_.subscriptions.subscribers()[*arrival.subscriber], *arrival.delivery.message);
  }
  on_event_([&] {
    reading_keys_ = false;
    if (term != term_) return;
    for (KeyLines::Keyed& message : messages) {
      if (message.from_held_queue || message.arrival.delivery.redelivered) remember(message.body_hash);
      lines_.add(std::move(message));
    }
    lines_.tick(parts_.transport.now());
  });
}

void OrderedReader::hold_unkeyed(Deferred& deferred) {
  // These arrived after all messages whose keys were read, and those are in the held queue by now.
  for (KeyLines::Keyed& message : std::exchange(unkeyed_, {})) {
    Arrival& arrival = message.arrival;
    if (message.from_held_queue && arrival.in_place) continue;
    arrival.place->suspect = arrival.place->suspect || arrival.suspect;
    arrival.suspect = arrival.in_place = false;
    deferred.give_back.push_back({&queue_, std::move(arrival)});
  }
}

std::optional<KeyLines::Sequence> OrderedReader::next(const Turns& turns) const {
  const auto may_run = [&turns](const Arrival& arrival) { return has_room(turns, arrival); };
  if (!breaker_open()) return lines_.next(may_run);
  if (probing_ || now_ < breaker_->probe_at()) return std::nullopt;
  // Each probe tries another key.
  const std::optional<KeyLines::Sequence> other = lines_.next(may_run, last_probe_);
  return other ? other : lines_.next(may_run);
}

Queued OrderedReader::hand_out(Arrival&& arrival) {
  ++handed_out_;
  auto settled = [this, sequence = arrival.place->sequence, term = term_](const Plan& plan) {
    on_event_([&] {
      --handed_out_;
      if (term != term_) return;
      if (plan.step == Plan::Step::return_in_place) return resign();
      const bool ended = plan.step == Plan::Step::complete || plan.step == Plan::Step::park;
      lines_.settled(sequence, ended ? std::nullopt : std::optional(plan.wait), parts_.transport.now());
    });
  };
  return {&queue_, std::move(arrival), settled};
}

}  // namespace twolane::detail
