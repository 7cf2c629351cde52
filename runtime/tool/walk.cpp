#include "walk.hpp"

#include <algorithm>
#include <set>
#include <thread>

#include "api/stop_signals.hpp"
#include "codec/text.hpp"
#include "parked.hpp"
#include "terminal.hpp"
#include "transport/redelivery.hpp"
#include "wire/names.hpp"

namespace twolane::tool {
namespace {

using namespace std::chrono_literals;
using detail::Clock;

constexpr std::size_t largest_batch = 2000;
constexpr std::size_t bytes_per_batch = std::size_t{16} << 20U;
/// The broker allows 2047 by default.
constexpr std::uint64_t most_channels = 1000;
constexpr auto longest_wait_for_turn = 60s;
constexpr auto longest_wait_for_return = 10s;
constexpr auto silence = 2s;
constexpr const char* renewed_by_header = "twolane-renewed-by";

std::string checked_error_queue(const std::string& service) {
  detail::check_service(service);
  return detail::error_queue_name(service);
}

}  // namespace

Walk::Walk(Client& client, const Invocation& invocation)
    : invocation_(invocation),
      client_(client),
      connection_(client.connection()),
      queue_(checked_error_queue(invocation.service)) {
  if (!client_.queue_exists(queue_)) {
    throw Failure("no service " + detail::quote(invocation.service) + " has run on " + client_.place() +
                  ": there is no queue " + detail::quote(queue_));
  }
  wait_for_turn();
  open_channel();
  // The count in a declare's reply is no use: a busy quorum queue that is slow to give it is reported as empty.
  first_ = connection_.get(channel_, queue_);
  if (first_) total_ = connection_.message_count() + 1;
}

bool Walk::next_batch(const Visit& visit, Progress& progress) {
  const std::size_t size = std::clamp<std::size_t>(bytes_per_batch / (largest_in_batch_ + 1), 1,
                                                   std::clamp<std::size_t>(batch_.size() * 4, 1, largest_batch));
  settle_batch();
  if (seen_ >= total_ || failure_) return false;
  progress.show(seen_, total_);
  largest_in_batch_ = 0;
  if (first_) {
    take(*std::exchange(first_, std::nullopt), visit);
    return true;
  }
  // For each ack, the broker searches all that the channel holds. And RabbitMQ 4 would return the message that was
  // fetched first after those that were consumed on its channel.
  if (batches_ == 0 || held_[channel_] >= std::max<std::uint64_t>(largest_batch / 2, total_ / most_channels)) {
    open_channel();
  }
  consume(static_cast<std::uint16_t>(std::min<std::uint64_t>(size, total_ - seen_)), visit, progress);
  return true;
}

void Walk::visit_all(const Visit& visit, Progress& progress) {
  const detail::StopSignals signals;
  bool interrupted = false;
  while (!interrupted && next_batch(visit, progress)) {
    interrupted = signals.arrived();
  }
  finish();
  if (interrupted) throw Failure("interrupted; the other messages are still parked");
}

void Walk::remove(Slot slot) {
  batch_.at(slot).removed = true;
  batch_.at(slot).message.reset();
}

void Walk::keep_alive() {
  // A delivery here is one that came after its consumer was cancelled. It goes back with the channel.
  while (poll()) {
  }
}

void Walk::finish() {
  settle_batch();
  // RabbitMQ 3.10 shuffles the messages of a large nack, and keeps the order of a closed channel's. They come back a
  // moment after the close, which the next channel and the next walk must not overtake.
  const auto count_ready = [this] { return client_.topology().declare_queue({.name = queue_, .declare = false}); };
  bool patient = true;
  for (const auto& [channel, held] : held_) {
    keep_alive();
    const std::uint64_t expected = count_ready() + held;
    connection_.close_channel(channel);
    // If they never show, another reader is taking them.
    for (const auto deadline = Clock::now() + longest_wait_for_return; patient && count_ready() < expected;) {
      std::this_thread::sleep_for(2ms);
      patient = Clock::now() < deadline;
    }
  }
  if (!problem_.empty()) {
    say("warning: this look counts towards any delivery-limit that a policy sets on " + printable(queue_) +
        ", because fresh copies of its messages cannot be published: " + printable(problem_));
  }
  if (failure_) std::rethrow_exception(failure_);
}

/// A walk cannot see the messages that another holds. An exclusive queue serves as the lock, because it dies with its
/// owner.
void Walk::wait_for_turn() {
  const auto began = Clock::now();
  for (bool told = false;; std::this_thread::sleep_for(100ms)) {
    try {
      client_.declare_exclusive_queue(queue_ + ".lock");
      return;
    } catch (const amqp::ChannelError& error) {
      // A read-only login works without the lock.
      if (error.code() == AMQP_ACCESS_REFUSED) return;
      // "Not found" is the answer while the last owner's queue is being deleted.
      if (error.code() != AMQP_RESOURCE_LOCKED && error.code() != AMQP_NOT_FOUND) throw;
    }
    const auto waited = Clock::now() - began;
    if (waited > longest_wait_for_turn) throw Failure("another twolane is still reading " + detail::quote(queue_));
    if (waited > 1s && !std::exchange(told, true)) say("waiting for another twolane to finish with this error queue");
  }
}

void Walk::open_channel() {
  channel_ = connection_.open_channel();
  held_[channel_] = 0;
  // A transaction's acks reach a quorum queue as one command. A channel with many commands on their way holds further
  // acks back, and drops them when it closes.
  connection_.send(channel_, AMQP_TX_SELECT_METHOD, amqp_tx_select_t{});
}

void Walk::consume(std::uint16_t size, const Visit& visit, Progress& progress) {
  // All names have the same length, because a channel's messages go back in the order of their consumers' names.
  const std::string consumer = "twolane-" + std::to_string(1'000'000'000 + ++batches_);
  connection_.call(channel_, AMQP_BASIC_QOS_METHOD, amqp_basic_qos_t{0, size, 0});
  connection_.call(
      channel_, AMQP_BASIC_CONSUME_METHOD,
      amqp_basic_consume_t{0, amqp::bytes_of(queue_), amqp::bytes_of(consumer), 0, 0, 0, 0, amqp_empty_table});

  auto heard_at = Clock::now();
  bool found_empty = false;
  while (batch_.size() < size) {
    std::optional<amqp::Delivered> delivered = poll();
    if (!delivered && Clock::now() - heard_at > silence) {
      // The queue is slow, or someone else has taken messages. Deliveries may trail the first "empty".
      if (found_empty) {
        say(messages(total_ - seen_) + " left the queue, or went to another reader, while it was being read");
        total_ = seen_;
        break;
      }
      delivered = connection_.get(channel_, queue_);
      found_empty = !delivered;
      heard_at = Clock::now();
      // The consumer still has room for one more than before.
      if (delivered && seen_ + (size - batch_.size()) < total_) ++size;
    }
    if (!delivered) {
      connection_.wait(silence);
      continue;
    }
    found_empty = false;
    take(std::move(*delivered), visit);
    progress.show(seen_, total_);
    heard_at = Clock::now();
  }
  // Before any ack, which would let more through.
  connection_.call(channel_, AMQP_BASIC_CANCEL_METHOD, amqp_basic_cancel_t{amqp::bytes_of(consumer), 0});
}

std::optional<amqp::Delivered> Walk::poll() {
  while (std::optional<amqp::Event> event = connection_.poll()) {
    if (auto* delivered = std::get_if<amqp::Delivered>(&*event)) return std::move(*delivered);
    if (std::holds_alternative<amqp::Cancelled>(*event)) {
      throw Failure("the queue " + detail::quote(queue_) + " was deleted, or went out of reach");
    }
    const auto* closed = std::get_if<amqp::ChannelClosed>(&*event);
    if (closed != nullptr && held_.contains(closed->channel)) {
      throw Failure("the broker took the parked messages back, and none is lost; it said " + closed->text);
    }
  }
  return std::nullopt;
}

void Walk::take(amqp::Delivered delivered, const Visit& visit) {
  ++seen_;
  largest_in_batch_ = std::max(largest_in_batch_, delivered.message->body.size());
  batch_.push_back({delivered.channel, delivered.tag});
  const Slot slot = batch_.size() - 1;
  Headers& headers = delivered.message->headers;
  // A copy that this walk made overtakes older messages if its priority is higher.
  if (header_text(headers, renewed_by_header) == id_) return do_not_count();
  renewing_ = renewing_ || detail::returns_of({}, headers, delivered.redelivered).has_value();
  for (const char* name : {renewed_by_header, detail::header::delivery_count, detail::header::acquired_count}) {
    headers.erase(name);
  }
  try {
    if (!failure_) visit(slot, *delivered.message);
  } catch (const amqp::LinkError&) {
    throw;
  } catch (const std::exception&) {
    // The rest of the batch is delivered already, and must still be renewed.
    failure_ = std::current_exception();
  }
  if (!renewing_ || batch_[slot].removed) return;
  if (batch_[slot].undecided) {
    batch_[slot].message = std::move(delivered.message);
  } else {
    renew(slot, std::move(*delivered.message));
  }
}

void Walk::renew(Slot slot, detail::Envelope&& message) {
  if (!problem_.empty()) return;
  try {
    if (!writer_) writer_.emplace(invocation_, queue_);
  } catch (const std::runtime_error& error) {
    problem_ = error.what();
    return;
  }
  message.headers[renewed_by_header] = id_;
  writer_->put(std::move(message), [this, slot] { remove(slot); });
}

void Walk::settle_batch() {
  for (Slot slot = 0; slot < batch_.size(); ++slot) {
    if (const auto message = std::move(batch_[slot].message)) renew(slot, std::move(*message));
  }
  if (writer_) {
    writer_->await_confirms();
    problem_ = writer_->problem();
  }
  connection_.batch([&] {
    std::set<amqp::Channel> acknowledging;
    for (const Taken& taken : batch_) {
      if (taken.removed) {
        // Never "multiple", which would also remove whatever came on this channel and was not shown.
        connection_.send(taken.channel, AMQP_BASIC_ACK_METHOD, amqp_basic_ack_t{taken.tag, 0});
        acknowledging.insert(taken.channel);
      } else {
        ++held_[taken.channel];
      }
    }
    for (const amqp::Channel channel : acknowledging) {
      connection_.send(channel, AMQP_TX_COMMIT_METHOD, amqp_tx_commit_t{});
    }
  });
  batch_.clear();
}

void browse(Client& client, const Invocation& invocation, const std::function<void(const detail::Envelope&)>& visit) {
  Walk walk(client, invocation);
  Progress progress("Reading", 500ms);
  const auto filter = [&](Walk::Slot /*slot*/, const detail::Envelope& message) {
    if (selects(invocation.selection, Parked(message))) visit(message);
  };
  walk.visit_all(filter, progress);
}

}  // namespace twolane::tool
