#include "transport/amqp/consumer.hpp"

#include <algorithm>
#include <set>

#include <twolane/errors.hpp>

#include "codec/text.hpp"
#include "transport/redelivery.hpp"

namespace twolane::detail::amqp {
namespace {

using namespace std::chrono_literals;

constexpr auto never = Clock::time_point::max();
/// After a batch of acks, the next is sent this much later, or when it holds a quarter of the prefetch. Each batch
/// costs the broker a write to disk, and nothing that a sender awaits comes after an ack.
constexpr auto ack_delay = 10ms;
constexpr auto reopen_delay = 1s;
constexpr int events_per_turn = 64;
/// When deliveries come at this rate, the socket is read once in that time. Waking for each packet would cost both the
/// broker and the workers more than the messages do.
constexpr int busy_deliveries = 16;
constexpr auto reading_interval = 1ms;

/// DShop's queues are classic and named in lower case, though its assemblies are not. Declaring the name with its
/// capitals would make a new queue, and leave the backlog behind.
void check_spelling(Topology& topology, const QueueSpec& queue, const Notify& notify) {
  std::string lower = queue.name;
  std::ranges::transform(lower, lower.begin(), [](char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  });
  if (queue.type != QueueType::classic || !queue.declare || lower == queue.name) return;
  try {
    if (!topology.queue_exists(lower)) return;
  } catch (const ChannelError&) {
    // A queue that this login may not look at is not one that it could take over.
    return;
  }
  const std::string advice = "; to take over that queue and its backlog, write the name in lower case";
  if (!topology.queue_exists(queue.name)) {
    throw ConnectionError("there is no queue " + quote(queue.name) + ", but there is " + quote(lower) + advice);
  }
  notify(Level::warning, "beside the queue " + quote(queue.name) + " there is " + quote(lower) + advice);
}

}  // namespace

Consumer::Consumer(const Settings& settings, Notify notify)
    : settings_(settings), notify_(notify), link_(*this, settings, "consumer", std::move(notify)) {}

SourceId Consumer::open(Source source) {
  link_.connect({});
  SourceId id = 0;
  execute(settings_.connect_timeout, [&](Session& session) {
    check_spelling(session.topology, source.queue, notify_);
    id = readers_.size();
    Reader reader(id, source, settings_.service);
    reader.open(session.connection, session.topology);
    readers_.push_back(std::move(reader));
    const std::lock_guard lock(mutex_);
    shared_.push_back({.prefetch = source.prefetch});
  });
  return id;
}

void Consumer::prepare(const std::vector<const QueueSpec*>& queues) {
  link_.connect({});
  execute(settings_.connect_timeout, [&](Session& session) { session.topology.declare_together(queues); });
}

void Consumer::bind(SourceId source, const std::string& topic) {
  execute(settings_.connect_timeout, [&](Session& session) { readers_[source].add_topic(session.topology, topic); });
}

void Consumer::set_flow(SourceId source, bool push) {
  const std::lock_guard lock(mutex_);
  shared_[source].push = push;
  if (!std::exchange(flow_changed_, true)) link_.bell().ring();
}

void Consumer::set_prefetch(SourceId source, int prefetch) {
  const std::lock_guard lock(mutex_);
  if (std::exchange(shared_[source].prefetch, prefetch) == prefetch) return;
  // The acks that wait may already be more than the new batch.
  if (!closed_ && !settled_.empty()) acks_due_ = {};
  if (!std::exchange(flow_changed_, true)) link_.bell().ring();
}

void Consumer::return_all(SourceId source) {
  const std::lock_guard lock(mutex_);
  shared_[source].push = false;
  shared_[source].return_all = true;
  if (!std::exchange(flow_changed_, true)) link_.bell().ring();
}

void Consumer::ask(SourceId source, bool Shared::* what) {
  const std::lock_guard lock(mutex_);
  shared_[source].*what = true;
  if (!std::exchange(flow_changed_, true)) link_.bell().ring();
}

void Consumer::sync() {
  execute(settings_.connect_timeout, [&](Session& session) {
    // What was delivered before a consumer's end is handed over before the caller goes on.
    read_all_events(session);
    for (const Reader& reader : readers_) {
      if (!reader.is_open()) throw ConnectionError(reader.last_failure);
    }
  });
}

void Consumer::pause() {
  set_paused(true);
  try {
    execute(0s, [&](Session& session) {
      while (std::ranges::any_of(readers_, &Reader::is_pausing)) {
        if (read_events(session)) continue;
        const auto left = steer(session) - Clock::now();
        if (!session.connection.has_events() && std::ranges::any_of(readers_, &Reader::is_pausing)) {
          session.connection.wait(std::max(left, Clock::duration::zero()));
        }
      }
      for (Reader& reader : readers_) {
        reader.flush_acks(session.connection);
      }
      read_all_events(session);
    });
  } catch (const ConnectionError&) {  // NOLINT(bugprone-empty-catch): the broker has taken the deliveries back.
  }
}

void Consumer::set_paused(bool paused) {
  const std::lock_guard lock(mutex_);
  for (Shared& shared : shared_) {
    shared.paused = paused;
  }
  if (!std::exchange(flow_changed_, true)) link_.bell().ring();
}

std::optional<Delivery> Consumer::fetch(SourceId source) {
  std::optional<Delivery> delivery;
  try {
    execute(0s, [&](Session& session) { delivery = readers_[source].fetch(session.connection); });
  } catch (const ConnectionError&) {
    // The I/O thread logs this, and reopens the channel.
    return std::nullopt;
  }
  return delivery;
}

void Consumer::awaits_confirms(const Receipt& receipt) {
  const std::lock_guard lock(mutex_);
  if (!closed_) awaiting_confirms_.push_back(receipt);
}

void Consumer::settle(const Receipt& receipt, Disposition disposition) {
  {
    const std::lock_guard lock(mutex_);
    Shared& shared = shared_[receipt.source];
    if (closed_ || shared.generation != receipt.generation) return;
    settled_.emplace_back(receipt, disposition);
    if (++shared.unsent == std::max(shared.prefetch / 4, 1)) {
      acks_due_ = {};
    } else if (acks_due_ == never) {
      acks_due_ = acks_taken_at_ + ack_delay;
    } else {
      return;
    }
  }
  link_.bell().ring();
}

bool Consumer::holds(const Receipt& receipt) const {
  const std::lock_guard lock(mutex_);
  return !closed_ && shared_[receipt.source].generation == receipt.generation;
}

void Consumer::close(Clock::time_point deadline) {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    acks_due_ = {};
  }
  link_.close(deadline);
  disconnected();
}

void Consumer::execute(Clock::duration patience, std::function<void(Session&)> run) {
  std::future<void> done;
  {
    const std::lock_guard lock(mutex_);
    if (closed_) throw ConnectionError("the bus has stopped");
    done = tasks_.emplace_back(Task{std::move(run), Clock::now() + patience}).done.get_future();
  }
  link_.bell().ring();
  done.get();
}

void Consumer::serve(Connection& connection) {
  Session session{
      .connection = connection, .service = settings_.service, .refresh_at = Clock::now() + settings_.topology_refresh};
  std::vector<const QueueSpec*> lost(readers_.size());
  std::ranges::transform(readers_, lost.begin(), [](const Reader& reader) { return &reader.queue(); });
  session.topology.declare_together(std::move(lost));
  reconcile_at_ = {};
  while (!link_.closing()) {
    work_through_inbox(session);
    if (Clock::now() >= session.refresh_at) refresh(session);
    const bool more_events = read_events(session);
    const auto steer_at = steer(session);
    if (more_events || connection.has_events()) continue;
    std::unique_lock lock(mutex_);
    const auto until = std::min({acks_due_, reconcile_at_, steer_at, session.refresh_at});
    const bool more = !tasks_.empty() || flow_changed_;
    lock.unlock();
    if (const auto now = Clock::now(); !more && now < until) wait(session, now, until);
  }
  // In this order, or the last acks would bring deliveries that nobody takes.
  for (Reader& reader : readers_) {
    reader.finish_consuming(connection);
  }
  work_through_inbox(session);
  for (Reader& reader : readers_) {
    reader.release_acks(connection);
  }
  delete_temporary_queues(session);
}

void Consumer::wait(Session& session, Clock::time_point now, Clock::time_point until) {
  if (const Clock::duration counted_for = now - session.counting_since; counted_for >= reading_interval) {
    session.busy = std::exchange(session.deliveries, 0) * reading_interval >= busy_deliveries * counted_for;
    session.counting_since = now;
  }
  if (session.busy && !session.connection.has_unwritten()) {
    link_.pause(reading_interval);
  } else {
    session.connection.wait(until - now, &link_.bell());
  }
}

void Consumer::disconnected() {
  for (Reader& reader : readers_) {
    lose(reader, false);
  }
  const std::lock_guard lock(mutex_);
  for (auto task = tasks_.begin(); task != tasks_.end();) {
    if (closed_ || task->patience <= Clock::now()) {
      task->done.set_exception(std::make_exception_ptr(ConnectionError("the connection to the broker was lost")));
      task = tasks_.erase(task);
    } else {
      ++task;
    }
  }
}

void Consumer::work_through_inbox(Session& session) {
  const auto now = Clock::now();
  std::vector<Shared> wanted;
  std::vector<std::pair<Receipt, Disposition>> settled;
  std::vector<Receipt> awaiting_confirms;
  bool has_task = false;
  {
    // Taken together, so that a consumer is cancelled before its deliveries are requeued, and acks precede a fetch.
    const std::lock_guard lock(mutex_);
    has_task = !tasks_.empty() && !closed_;
    if (std::exchange(flow_changed_, false) || now >= reconcile_at_) {
      reconcile_at_ = never;
      wanted = shared_;
      for (Shared& shared : shared_) {
        shared.enforce_prefetch = shared.return_all = shared.count = false;
      }
    }
    if (has_task || now >= acks_due_ || std::ranges::any_of(wanted, &Shared::return_all)) {
      settled.swap(settled_);
      awaiting_confirms.swap(awaiting_confirms_);
      acks_taken_at_ = now;
      acks_due_ = never;
      for (const auto& entry : settled) {
        shared_[entry.first.source].unsent = 0;
      }
    }
  }
  if (!wanted.empty() && !link_.closing()) reconcile(session, wanted);

  for (const Receipt& receipt : awaiting_confirms) {
    readers_[receipt.source].awaits_confirms(receipt);
  }
  if (!settled.empty()) acknowledge(session, settled);
  for (SourceId id = 0; id < wanted.size() && !link_.closing(); ++id) {
    if (wanted[id].return_all) return_all(session, readers_[id]);
  }
  if (has_task) run_task(session);
}

void Consumer::acknowledge(Session& session, const std::vector<std::pair<Receipt, Disposition>>& settled) {
  std::set<SourceId> sources;
  for (const auto& [receipt, disposition] : settled) {
    readers_[receipt.source].settle(receipt, disposition);
    sources.insert(receipt.source);
  }
  session.connection.batch([&] {
    for (const SourceId source : sources) {
      readers_[source].send_acks(session.connection);
    }
  });
}

void Consumer::run_task(Session& session) {
  // The task stays queued while it runs, so that it is repeated if the connection is lost.
  std::unique_lock lock(mutex_);
  Task& task = tasks_.front();
  lock.unlock();
  try {
    task.run(session);
    task.done.set_value();
  } catch (const ChannelError& error) {
    task.done.set_exception(std::make_exception_ptr(ConnectionError(error.what())));
  } catch (const ConnectionError&) {
    task.done.set_exception(std::current_exception());
  }
  lock.lock();
  tasks_.pop_front();
  lock.unlock();
  // A fetched message overtakes the deliveries that came before it. Until their window knows of them, an ack for
  // several would cover them too.
  read_all_events(session);
}

void Consumer::reconcile(Session& session, const std::vector<Shared>& wanted) {
  const bool redeclare = std::exchange(redeclare_, false);
  for (SourceId id = 0; id < wanted.size(); ++id) {
    Reader& reader = readers_[id];
    reader.want(wanted[id].push, wanted[id].paused, wanted[id].prefetch);
    if (wanted[id].enforce_prefetch) reader.enforce_prefetch();
    if (wanted[id].return_all) continue;
    if (Clock::now() < reader.reopen_at) {
      reconcile_at_ = std::min(reconcile_at_, reader.reopen_at);
      continue;
    }
    try {
      if (!reader.is_open() || redeclare) reader.open(session.connection, session.topology);
      reader.steer(session.connection);
      if (wanted[id].count) reader.count_other_consumers(session.connection, session.topology);
      if (!std::exchange(reader.last_failure, {}).empty()) {
        notify_(Level::info, "queue " + quote(reader.queue().name) + " is open again");
      }
    } catch (const ChannelError& error) {
      reader.reopen_at = Clock::now() + reopen_delay;
      reopen_later(session, reader, error.what());
    }
  }
  queues_open_ = std::ranges::all_of(readers_, &Reader::is_open);
}

Clock::time_point Consumer::steer(Session& session) {
  Clock::time_point again = never;
  for (Reader& reader : readers_) {
    try {
      again = std::min(again, reader.steer(session.connection));
    } catch (const ChannelError& error) {
      reader.reopen_at = Clock::now() + reopen_delay;
      reopen_later(session, reader, error.what());
    }
  }
  return again;
}

void Consumer::refresh(Session& session) {
  session.refresh_at = Clock::now() + settings_.topology_refresh;
  if (session.refresh_channel == 0) session.refresh_channel = session.connection.open_channel();
  // The last refresh has failed, and its event has not been read yet.
  if (!session.connection.is_open(session.refresh_channel)) return;
  std::vector<const QueueSpec*> bound;
  for (Reader& reader : readers_) {
    if (!reader.is_open()) continue;
    try {
      reader.refresh(session.topology);
      if (reader.may_bind()) bound.push_back(&reader.queue());
    } catch (const ChannelError& error) {
      reopen_later(session, reader, error.what());
    }
  }
  session.bindings.run(session.refresh_channel, bound, queues_open_);
}

bool Consumer::read_events(Session& session) {
  const auto now = Clock::now();
  Reader* receiving = nullptr;
  int count = 0;
  for (; count < events_per_turn; ++count) {
    std::optional<Event> event = session.connection.poll();
    if (!event) break;
    if (auto* delivered = std::get_if<Delivered>(&*event)) {
      if (receiving == nullptr || !receiving->owns(delivered->channel)) {
        if (receiving != nullptr) receiving->hand_over();
        receiving = reader_on(delivered->channel);
      }
      if (receiving == nullptr) continue;
      receiving->receive(std::move(*delivered), now);
      if (receiving->has_large_prefetch()) ++session.deliveries;
    } else if (const auto* cancelled = std::get_if<Cancelled>(&*event)) {
      if (Reader* reader = reader_on(cancelled->channel)) on_cancelled(session, *reader);
    } else if (const auto* closed = std::get_if<ChannelClosed>(&*event)) {
      if (Reader* reader = reader_on(closed->channel)) {
        const bool timed_out =
            closed->code == AMQP_PRECONDITION_FAILED && closed->text.find("timed out") != std::string::npos;
        reopen_later(session, *reader, closed->text, timed_out);
      } else if (closed->channel == session.refresh_channel) {
        notify_(Level::warning, "declaring the topology again: " + closed->text);
        session.refresh_channel = 0;
        session.bindings.on_closed(*closed);
        redeclare_ = true;
        reconcile_at_ = {};
      }
    }
  }
  if (receiving != nullptr) receiving->hand_over();
  return count == events_per_turn;
}

void Consumer::read_all_events(Session& session) {
  while (session.connection.has_events()) {
    read_events(session);
  }
}

void Consumer::on_cancelled(Session& session, Reader& reader) {
  bool exists = true;
  try {
    exists = session.topology.queue_exists(reader.queue().name);
  } catch (const ChannelError&) {  // NOLINT(bugprone-empty-catch): this login may not look, so the age decides.
  }
  const bool timed_out = is_consumer_timeout(exists, reader.oldest_age());
  const std::string cause =
      timed_out ? "a delivery outlasted its consumer timeout" : "the queue was deleted, or its node is down";
  reopen_later(session, reader, "the broker cancelled the consumer: " + cause, timed_out);
}

void Consumer::return_all(Session& session, Reader& reader) {
  // This follows the acks so far, so that only unfinished deliveries are requeued. It does not cancel the consumer,
  // since what is in flight would then be requeued ahead of the rest.
  reader.release_acks(session.connection);
  reader.close_channels(session.connection);
  lose(reader, false);
  reconcile_at_ = std::min(reconcile_at_, reader.reopen_at);
}

void Consumer::reopen_later(Session& session, Reader& reader, const std::string& cause, bool timed_out) {
  const std::string failure = "queue " + quote(reader.queue().name) + " cannot be read: " + cause;
  if (std::exchange(reader.last_failure, failure) != failure) notify_(Level::warning, failure);
  reader.close_channels(session.connection);
  lose(reader, timed_out);
  reconcile_at_ = std::min(reconcile_at_, reader.reopen_at);
}

void Consumer::lose(Reader& reader, bool timed_out) {
  if (!reader.is_open()) return;
  queues_open_ = false;
  reader.lose_channels(timed_out);
  const std::lock_guard lock(mutex_);
  shared_[reader.id()].generation = reader.generation();
}

Reader* Consumer::reader_on(Channel channel) {
  const auto found = std::ranges::find_if(readers_, [&](const Reader& reader) { return reader.owns(channel); });
  return found == readers_.end() ? nullptr : &*found;
}

void Consumer::delete_temporary_queues(Session& session) {
  for (const Reader& reader : readers_) {
    if (reader.queue().temporary) session.topology.delete_queue(reader.queue().name);
  }
}

}  // namespace twolane::detail::amqp
