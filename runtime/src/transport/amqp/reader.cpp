#include "transport/amqp/reader.hpp"

#include <algorithm>
#include <utility>

#include "transport/amqp/answer_bindings.hpp"
#include "transport/amqp/fields.hpp"
#include "transport/redelivery.hpp"
#include "wire/names.hpp"

namespace twolane::detail::amqp {
namespace {

constexpr std::size_t most_lines = 8;
constexpr std::size_t most_remembered_starts = 64;
/// Moving to another channel costs a few round trips, so it must save many frames.
constexpr std::size_t overtakings_to_move = 1024;
constexpr std::size_t frames_worth_a_transaction = 4;
/// Acks are held back until the prefetch is used up, for as long as this many deliveries come in this time.
constexpr std::chrono::milliseconds time_to_fill_prefetch{100};
constexpr int deliveries_in_that_time = 256;
constexpr std::chrono::seconds time_between_tries{1};
/// A queue may have messages and send none, as it does to all but a single active consumer.
constexpr std::chrono::seconds longest_wait_for_deliveries{5};
constexpr std::chrono::milliseconds time_between_asking{10};
/// From a delivery's arrival, how long the acks behind it may wait for its confirms.
constexpr std::chrono::milliseconds patience{100};
constexpr int large_prefetch = 512;
constexpr std::size_t most_quick_ack_commands = 12;
constexpr std::chrono::milliseconds slow_ack_interval{250};
constexpr int stand_in_prefetch = 65535;
constexpr const char* stand_in_tag = "twolane-stand-in";

void start_consumer(Connection& connection, Channel channel, const std::string& queue, const std::string& tag,
                    int prefetch, const Headers& arguments) {
  connection.call(channel, AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{0, static_cast<std::uint16_t>(prefetch), 0});
  FieldWriter writer;
  connection.call(channel, AMQP_BASIC_CONSUME_METHOD,
                  amqp_basic_consume_t{0, bytes_of(queue), bytes_of(tag), 0, 0, 0, 0, writer.table(arguments)});
}

}  // namespace

Reader::Reader(SourceId id, Source source, const std::string& service)
    : id_(id),
      source_(std::move(source)),
      arguments_{{consumer_argument::service, service},
                 {consumer_argument::commands, HeaderValue::Array(source_.commands.begin(), source_.commands.end())}} {}

bool Reader::owns(Channel channel) const { return std::ranges::find(lines_, channel, &Line::channel) != lines_.end(); }

bool Reader::has_large_prefetch() const { return consumer_ && consumer_->prefetch >= large_prefetch; }

void Reader::open(Connection& connection, Topology& topology) {
  if (!topology.take_declared(queue().name)) {
    declare(topology);
    for (const std::string& topic : queue().topics) {
      bind(topology, topic);
    }
  }
  if (!is_open()) lines_.push_back({connection.open_channel()});
}

void Reader::add_topic(Topology& topology, const std::string& topic) {
  bind(topology, topic);
  source_.queue.topics.push_back(topic);
}

Clock::time_point Reader::steer(Connection& connection) {
  Clock::time_point again = steer_consumer(connection);
  for (const Line& line : lines_) {
    if (!line.window.has_frames() || replace_by_ || acks_held_until_) continue;
    if (Clock::now() >= end_of_patience(line)) connection.batch([&] { send_acks(connection); });
    if (line.window.has_frames()) again = std::min(again, end_of_patience(line));
  }
  return again;
}

Clock::time_point Reader::steer_consumer(Connection& connection) {
  if (!is_open()) return Clock::time_point::max();
  if (consumer_ && !push_ && !paused_) {
    end_consumer(connection);
  } else if (consumer_ && (must_end_consumer() || consumer_->prefetch != source_.prefetch || best_line() != current_)) {
    if (const std::optional<Clock::time_point> again = await_full_prefetch(connection)) return *again;
    end_consumer(connection);
  }
  const bool pushes = push_ && !paused_;
  if (replace_by_ || (acks_held_until_ && (pushes || Clock::now() >= *acks_held_until_))) release_acks(connection);
  if (consumer_ || !pushes) return acks_held_until_.value_or(Clock::time_point::max());
  // The last deliveries to an earlier consumer may be among the events, and count as held.
  if (consumers_ > 0 && connection.has_events()) return Clock::now();
  if (std::cmp_less(held(), source_.prefetch)) consume(connection);
  return Clock::time_point::max();
}

std::optional<Clock::time_point> Reader::await_full_prefetch(Connection& connection) {
  const int used = used_prefetch();
  if (used >= consumer_->prefetch) return std::nullopt;
  const Clock::time_point now = Clock::now();
  if (!replace_by_) {
    if (!must_end_consumer() && (used == 0 || now < try_replacing_at_)) return Clock::time_point::max();
    replace_by_ = now + time_to_fill_prefetch;
  }
  const Clock::time_point until = *replace_by_ + used / deliveries_in_that_time * time_to_fill_prefetch;
  if (now < until) return until;
  if (must_end_consumer()) return std::nullopt;
  release_acks(connection);
  try_replacing_at_ = now + time_between_tries;
  return Clock::time_point::max();
}

std::optional<Delivery> Reader::fetch(Connection& connection) {
  if (!is_open()) return std::nullopt;
  release_acks(connection);
  std::optional<Delivered> delivered = connection.get(channel(), queue().name);
  ack_commands_ = 0;
  if (!delivered) return std::nullopt;
  return accept(std::move(*delivered), Clock::now());
}

void Reader::refresh(Topology& topology) const {
  if (source_.on_backlog) declare(topology);
}

void Reader::want(bool push, bool paused, int prefetch) {
  push_ = push;
  paused_ = paused && queue().type != QueueType::classic && !source_.one_consumer && !queue().single_active_consumer;
  source_.prefetch = prefetch;
}

void Reader::enforce_prefetch() {
  if (consumer_ && consumer_->prefetch > source_.prefetch) consumer_->must_end = true;
}

void Reader::receive(Delivered&& delivered, Clock::time_point now) {
  received_.push_back(accept(std::move(delivered), now));
}

void Reader::hand_over() {
  if (received_.empty()) return;
  source_.on_deliveries(received_);
  received_.clear();
}

void Reader::awaits_confirms(const Receipt& receipt) {
  if (receipt.generation != generation_) return;
  lines_[receipt.tag % most_lines].window.awaits_confirms(receipt.tag / most_lines);
}

void Reader::settle(const Receipt& receipt, Disposition disposition) {
  if (receipt.generation != generation_) return;
  lines_[receipt.tag % most_lines].window.settle(receipt.tag / most_lines, disposition);
}

void Reader::send_acks(Connection& connection) {
  if (replace_by_ || acks_held_until_) return;
  // With 32 commands on their way to a quorum queue, the broker's channel holds further acks back, and drops them if it
  // is closed. A cancel or a fetch is answered only when the queue has caught up. After those, few commands are sent.
  if (!consumer_ && ack_commands_ >= most_quick_ack_commands) {
    acks_held_until_ = Clock::now() + slow_ack_interval;
    return;
  }
  const auto now = Clock::now();
  for (Line& line : lines_) {
    AckWindow& window = line.window;
    write_acks(connection, line, now < end_of_patience(line) ? window.take_frames_in_turn() : window.take_frames());
  }
}

void Reader::finish_consuming(Connection& connection) {
  // Another instance must become the active consumer only at the disconnect, which requeues all that this one held.
  if (queue().single_active_consumer) return;
  push_ = false;
  try {
    cancel(connection);
  } catch (const ChannelError&) {  // NOLINT(bugprone-empty-catch): the consumer has ended with its channel.
  }
}

void Reader::release_acks(Connection& connection) {
  replace_by_.reset();
  acks_held_until_.reset();
  connection.batch([&] {
    for (Line& line : lines_) {
      write_acks(connection, line, line.window.take_frames());
    }
  });
}

void Reader::flush_acks(Connection& connection) {
  release_acks(connection);
  try {
    for (Line& line : lines_) {
      // Any request would do. This one changes nothing, since each consumer is given its prefetch as it begins.
      if (std::exchange(line.acks_since_flush, false)) {
        connection.call(line.channel, AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{});
      }
    }
  } catch (const ChannelError&) {  // NOLINT(bugprone-empty-catch): the acks are lost with their channel.
  }
}

void Reader::count_other_consumers(Connection& connection, Topology& topology) const {
  topology.declare_queue({.name = queue().name, .declare = false});
  // A quorum queue may go on counting a cancelled consumer while that holds deliveries. Each consumer of ours that
  // began after the oldest delivery has replaced one that may still hold some.
  const Clock::time_point oldest = Clock::now() - oldest_age().value_or(Clock::duration{});
  const int own =
      1 + static_cast<int>(std::ranges::count_if(consumer_starts_, [&](auto start) { return start > oldest; }));
  source_.on_other_consumers(static_cast<int>(connection.consumer_count()) - own);
}

void Reader::close_channels(Connection& connection) const {
  for (const Line& line : lines_) {
    connection.close_channel(line.channel);
  }
}

std::optional<Clock::duration> Reader::oldest_age() const {
  std::optional<Clock::duration> age;
  for (const Line& line : lines_) {
    if (const auto arrived = line.window.oldest()) age = std::max(age, std::optional(Clock::now() - *arrived));
  }
  return age;
}

void Reader::lose_channels(bool timed_out) {
  const std::optional<Clock::duration> age = timed_out ? oldest_age() : std::nullopt;
  lines_.clear();
  current_ = 0;
  ++generation_;
  consumer_.reset();
  replace_by_.reset();
  acks_held_until_.reset();
  ack_commands_ = 0;
  received_.clear();
  if (source_.on_lost) source_.on_lost(age);
}

std::size_t Reader::held() const {
  std::size_t count = 0;
  for (const Line& line : lines_) {
    count += line.window.open();
  }
  return count;
}

std::size_t Reader::best_line() const {
  if (source_.one_consumer || lines_[current_].window.overtakings() < overtakings_to_move) return current_;
  const std::size_t idle =
      std::ranges::find_if(lines_, [](const Line& line) { return line.window.open() == 0; }) - lines_.begin();
  return idle == most_lines ? current_ : idle;
}

Clock::time_point Reader::end_of_patience(const Line& line) const {
  const bool has_room = has_large_prefetch() && !source_.one_consumer;
  return has_room && line.window.oldest_awaits_confirms() ? *line.window.oldest() + patience : Clock::time_point{};
}

int Reader::used_prefetch() const {
  return static_cast<int>(lines_[current_].window.unacknowledged_after(consumer_->after_tag));
}

bool Reader::may_deliver_more(Connection& connection) const {
  if (used_prefetch() >= consumer_->prefetch) return false;
  // On the consumer's channel, which so passes on all earlier deliveries before it reads a cancel.
  connection.call(channel(), AMQP_QUEUE_DECLARE_METHOD,
                  amqp_queue_declare_t{0, bytes_of(queue().name), 1, 0, 0, 0, 0, amqp_empty_table});
  // For a queue that is too busy to answer, the broker reports no messages and no consumers.
  return connection.message_count() > 0 || connection.consumer_count() == 0;
}

void Reader::end_consumer(Connection& connection) {
  const auto pass_on = [this](Delivered&& delivered) {
    receive(std::move(delivered), Clock::now());
    hand_over();
  };
  connection.divert(channel(), pass_on, [&] {
    // A quorum queue requeues what is in flight to a cancelled consumer, which reorders it and counts as a delivery.
    // Nothing is in flight once the consumer has used its whole prefetch, or the queue is empty and gets no more.
    const Clock::time_point deadline = Clock::now() + longest_wait_for_deliveries;
    while (queue().type != QueueType::classic && Clock::now() < deadline && may_deliver_more(connection)) {
      if (used_prefetch() < consumer_->prefetch) connection.wait(time_between_asking);
    }
    const bool may_get_more = queue().type != QueueType::classic && used_prefetch() < consumer_->prefetch;
    // The broker's channel gives each late delivery back with a command. After 32 of those it holds our last acks back,
    // and drops them when it is closed.
    const bool owes_last_acks = !push_ && held() > 0 && !queue().single_active_consumer;
    if (may_get_more && (source_.one_consumer || owes_last_acks)) return cancel_behind_stand_in(connection);
    cancel(connection);
  });
}

void Reader::cancel_behind_stand_in(Connection& connection) {
  const Channel stand_in = connection.open_channel();
  try {
    Headers arguments = arguments_;
    arguments["x-priority"] = 1;
    start_consumer(connection, stand_in, queue().name, stand_in_tag, stand_in_prefetch, arguments);
    cancel(connection);
    // The queue learns of a closed channel only later, and would give it what we requeue next.
    if (!source_.one_consumer) {
      connection.call(stand_in, AMQP_BASIC_CANCEL_METHOD, amqp_basic_cancel_t{bytes_of(stand_in_tag), 0});
    }
  } catch (const ChannelError&) {
    connection.close_channel(stand_in);
    throw;
  }
  connection.close_channel(stand_in);
}

void Reader::consume(Connection& connection) {
  const Clock::time_point began = Clock::now();
  const std::size_t line = best_line();
  if (line == lines_.size()) lines_.push_back({connection.open_channel()});
  current_ = line;
  BrokerConsumer consumer{"twolane-" + std::to_string(++consumers_), source_.prefetch, lines_[line].last_tag};
  start_consumer(connection, channel(), queue().name, consumer.tag, consumer.prefetch, arguments_);
  consumer_ = std::move(consumer);
  if (consumer_starts_.size() == most_remembered_starts) consumer_starts_.erase(consumer_starts_.begin());
  consumer_starts_.push_back(began);
}

void Reader::cancel(Connection& connection) {
  if (const auto consumer = std::exchange(consumer_, std::nullopt)) {
    connection.call(channel(), AMQP_BASIC_CANCEL_METHOD, amqp_basic_cancel_t{bytes_of(consumer->tag), 0});
    ack_commands_ = 0;
  }
}

void Reader::write_acks(Connection& connection, Line& line, const std::vector<AckWindow::Frame>& frames) {
  if (frames.empty()) return;
  // The broker gives a quorum queue one command for each frame, but in a transaction one for a whole run of acks.
  // A channel cannot leave that mode.
  if (frames.size() >= frames_worth_a_transaction && !std::exchange(line.transactional, true)) {
    connection.send(line.channel, AMQP_TX_SELECT_METHOD, amqp_tx_select_t{});
  }
  for (const AckWindow::Frame& frame : frames) {
    const int multiple = frame.multiple ? 1 : 0;
    if (frame.disposition == Disposition::ack) {
      connection.send(line.channel, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{frame.tag, multiple});
    } else {
      connection.send(line.channel, AMQP_BASIC_NACK_METHOD, amqp_basic_nack_t{frame.tag, multiple, 1});
    }
  }
  if (line.transactional) connection.send(line.channel, AMQP_TX_COMMIT_METHOD, amqp_tx_commit_t{});
  line.acks_since_flush = true;
  ack_commands_ += line.transactional ? 1 : frames.size();
}

Delivery Reader::accept(Delivered&& delivered, Clock::time_point now) {
  const auto line = std::ranges::find(lines_, delivered.channel, &Line::channel);
  line->window.delivered(delivered.tag, now);
  line->last_tag = std::max(line->last_tag, delivered.tag);
  const Receipt receipt{id_, generation_, delivered.tag * most_lines + (line - lines_.begin())};
  const std::optional<int> returns = returns_of(queue(), delivered.message->headers, delivered.redelivered);
  return {std::move(delivered.message), receipt, delivered.redelivered, now, returns};
}

void Reader::declare(Topology& topology) const {
  if (topology.declare_queue(queue()) > 0 && source_.on_backlog) source_.on_backlog();
}

void Reader::bind(Topology& topology, const std::string& topic) {
  if (!queue().answers_for.empty() && bind_answers(topology, queue(), topic)) return;
  source_.queue.answers_for.clear();
  try {
    topology.bind(queue().name, topic);
  } catch (const ChannelError& error) {
    // The owner of a queue that we do not declare may manage its bindings too.
    if (queue().declare || error.code() != AMQP_ACCESS_REFUSED) throw;
    may_bind_ = false;
  }
}

}  // namespace twolane::detail::amqp
