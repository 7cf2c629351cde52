#include "transport/amqp/publisher.hpp"

#include "wire/frame_size.hpp"

namespace twolane::detail::amqp {
namespace {

using namespace std::chrono_literals;

constexpr auto tick_interval = 50ms;
/// Confirms are read between batches of publishes.
constexpr std::size_t bytes_per_turn = std::size_t{64} << 10U;
/// With this many publishes unconfirmed, the next would queue in the broker anyway. It is batched with later ones
/// instead, which spares both sides a wake-up and a packet for each message. At light load nothing waits.
constexpr std::size_t busy = 16;
constexpr auto gathering_time = 500us;
/// With this many, the broker has work for several times as long, so reading its confirms is batched too.
constexpr std::size_t very_busy = 128;
constexpr auto long_gathering_time = 2ms;
constexpr std::size_t frame_overhead = 512;
constexpr const char* stopped = "the bus stopped before the broker confirmed it";

}  // namespace

Publisher::Publisher(const Settings& settings, const Notify& notify, std::function<void(const QueueSpec&)> on_declared)
    : on_declared_(std::move(on_declared)),
      tracker_(settings.topology_refresh + 2s, notify),
      topology_refresh_(settings.topology_refresh),
      header_room_(detail::header_room(default_frame_size)),
      link_(*this, settings, "publisher", notify) {}

void Publisher::publish(Publication&& publication) {
  std::unique_lock lock(mutex_);
  if (closed_) {
    lock.unlock();
    publication.done({PublishResult::Status::unconfirmed, stopped});
    return;
  }
  inbox_.push_back(std::move(publication));
  const bool unnoticed = inbox_.size() == 1 && !gathering_;
  lock.unlock();
  if (unnoticed) link_.bell().ring();
}

void Publisher::expect_taker(std::string topic) {
  const std::lock_guard lock(mutex_);
  expected_topics_.push_back(std::move(topic));
}

std::vector<std::string> Publisher::refusing() const {
  const std::lock_guard lock(mutex_);
  return refusing_;
}

void Publisher::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
  }
  link_.close();
  take_inbox();
  tracker_.abandon(stopped);
}

void Publisher::serve(Connection& connection) {
  header_room_ = detail::header_room(connection.frame_size());
  Topology topology(connection);
  const auto cause_of_delay = [&] { return connection.blocked() ? ": a memory or disk alarm blocks publishing" : ""; };
  const auto may_send = [&] { return !connection.blocked() && !connection.has_unwritten(); };
  connection.while_awaiting_reply([this, cause_of_delay] {
    take_inbox();
    tracker_.expire(Clock::now(), cause_of_delay());
  });
  take_inbox();
  tracker_.drop_needless();
  while (!link_.closing()) {
    const bool took = take_inbox();
    keep_time(cause_of_delay());
    const bool held = !may_send();
    const bool more = !held && send_some(connection, topology);
    const bool answered = read_events(connection);
    if (more || (answered && tracker_.waiting() > 0) || (held && may_send())) continue;
    wait(connection, took && tracker_.unconfirmed() >= busy);
  }
}

void Publisher::wait(Connection& connection, bool gather) {
  {
    const std::lock_guard lock(mutex_);
    gathering_ = gather;
    if (!gather && !inbox_.empty()) return;
  }
  if (gather && tracker_.unconfirmed() >= very_busy && !connection.has_unwritten()) {
    return link_.pause(long_gathering_time);
  }
  const Clock::duration limit = tracker_.empty() ? 1000ms : tick_interval;
  connection.wait(gather ? gathering_time : limit, &link_.bell());
}

void Publisher::disconnected() {
  channel_ = 0;
  tracker_.on_link_lost();
  take_inbox();
  keep_time(": there is no connection");
}

bool Publisher::take_inbox() {
  {
    const std::lock_guard lock(mutex_);
    taken_.swap(inbox_);
    for (const std::string& topic : std::exchange(expected_topics_, {})) {
      tracker_.expect_taker(topic);
    }
  }
  for (Publication& publication : taken_) {
    tracker_.add(std::move(publication));
  }
  const bool took = !taken_.empty();
  taken_.clear();
  return took;
}

void Publisher::keep_time(std::string_view cause_of_delay) {
  if (const auto now = Clock::now(); now >= tick_at_) {
    tick_at_ = now + tick_interval;
    tracker_.tick(now, std::string(cause_of_delay));
    const std::lock_guard lock(mutex_);
    refusing_ = tracker_.refusing();
  }
}

bool Publisher::send_some(Connection& connection, Topology& topology) {
  ConfirmTracker::Entry* entry = tracker_.next(Clock::now());
  if (entry == nullptr) return false;
  if (channel_ == 0) {
    channel_ = connection.open_channel();
    connection.call(channel_, AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{});
  }
  if (!prepare(*entry, topology) || !connection.is_open(channel_)) return true;

  const auto now = Clock::now();
  const auto is_declared = [this](const ConfirmTracker::Entry& next) {
    if (next.publication.delay && !delays_.has(*next.publication.delay)) return false;
    return next.exchange != nullptr ? next.exchange->declared : next.route->declared;
  };
  connection.batch([&] {
    for (std::size_t bytes = 0; entry != nullptr && is_declared(*entry) && bytes < bytes_per_turn;) {
      Envelope& message = entry->publication.message;
      // The frame may be smaller than when the message was built.
      if (connection.frame_size() < default_frame_size) cut_headers_to_fit(message, header_room_);
      connection.publish(channel_, message);
      bytes += message.body.size() + frame_overhead;
      tracker_.sent(now);
      entry = tracker_.next(now);
    }
  });
  return entry != nullptr;
}

bool Publisher::prepare(ConfirmTracker::Entry& entry, Topology& topology) {
  const Publication& publication = entry.publication;
  try {
    if (publication.delay) {
      // Only the loss of a message's first level shows in its confirm, so the others are declared again now and then.
      if (const auto now = Clock::now(); !entry.route->declared || now >= forget_delays_at_) {
        delays_.forget();
        forget_delays_at_ = now + topology_refresh_;
      }
      delays_.declare(topology, *publication.delay);
      entry.route->declared = true;
      return true;
    }
    if (entry.exchange == nullptr) {
      if (entry.route->declared) return true;
      topology.declare_queue(*publication.queue);
      on_declared_(*publication.queue);
      entry.route->declared = true;
      return true;
    }
    ConfirmTracker::Exchange& exchange = *entry.exchange;
    if (exchange.declared) return true;
    const std::string& name = publication.message.exchange;
    const bool was_deleted = exchange.seen_before && !topology.exchange_exists(name);
    topology.declare_exchange(name);
    exchange.declared = exchange.seen_before = true;
    if (was_deleted) tracker_.exchange_was_missing(Clock::now());
    return !was_deleted;
  } catch (const ChannelError& error) {
    // For a queue that we declare, "not found" means that its node is down.
    const bool not_ours = publication.queue && !publication.queue->declare;
    const bool for_good = error.code() == AMQP_ACCESS_REFUSED || error.code() == AMQP_PRECONDITION_FAILED ||
                          (error.code() == AMQP_NOT_FOUND && not_ours);
    tracker_.declare_failed(error.what(), for_good, Clock::now());
    return false;
  }
}

bool Publisher::read_events(Connection& connection) {
  bool any = false;
  while (std::optional<Event> event = connection.poll()) {
    any = true;
    if (std::visit([](const auto& each) { return each.channel; }, *event) != channel_) continue;
    if (const auto* confirmed = std::get_if<Confirmed>(&*event)) {
      tracker_.on_confirmed(*confirmed, Clock::now());
    } else if (const auto* returned = std::get_if<Returned>(&*event)) {
      tracker_.on_returned(*returned->message);
    } else if (const auto* closed = std::get_if<ChannelClosed>(&*event)) {
      channel_ = 0;
      delays_.forget();
      tracker_.on_channel_closed(*closed, Clock::now());
    }
  }
  return any;
}

}  // namespace twolane::detail::amqp
