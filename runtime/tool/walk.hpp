#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client.hpp"
#include "progress.hpp"
#include "queue_writer.hpp"
#include "wire/ids.hpp"

namespace twolane::tool {

/// One pass over the messages that are in a service's error queue now.
///
/// AMQP cannot browse. So each message is delivered, and stays unacknowledged until the walk ends, unless it is
/// removed. However the tool dies, the broker then puts the rest back. Messages come in batches, each through a
/// consumer of its own whose prefetch is the batch's size: that is far quicker than `basic.get`, bounds what the
/// broker reads ahead, and takes no more messages than were counted at the start.
///
/// Going back counts as a delivery, and a policy's `delivery-limit` drops a message that has had too many. So one that
/// has gone back before is renewed instead: a copy goes to the end of the queue, and it is removed. So are all after
/// it, which keeps their order.
class Walk {
 public:
  /// A message's place in its batch.
  using Slot = std::size_t;
  using Visit = std::function<void(Slot, const detail::Envelope&)>;

  /// Waits for any other walk of the service's error queue to end. Throws `Failure` if there is no such queue.
  Walk(Client& client, const Invocation& invocation);

  /// Shows `visit` the next batch. False when there is none. If `visit` throws, that ends the walk, and `finish`
  /// throws it.
  bool next_batch(const Visit& visit, Progress& progress);
  /// All the batches, and then `finish`. SIGINT and SIGTERM end it between two batches, with a `Failure`.
  void visit_all(const Visit& visit, Progress& progress);
  /// For a message of the latest batch: during its visit, or later if it is `undecided`.
  void remove(Slot slot);
  /// During its visit: it may yet be removed, before the next batch.
  void undecided(Slot slot) { batch_.at(slot).undecided = true; }
  /// The message just seen was parked after the walk began, and overtook older ones by its priority.
  void do_not_count() { --seen_; }
  /// Call it twice a second while waiting for something else, and only between batches.
  void keep_alive();
  /// Puts back all that was neither removed nor renewed, in its order.
  void finish();

 private:
  struct Taken {
    /// Not always the latest: a delivery can trail its consumer's end, and on another channel its tag is another's.
    amqp::Channel channel = 0;
    std::uint64_t tag = 0;
    bool removed = false;
    bool undecided = false;
    /// Kept while it is undecided, if it is to be renewed.
    std::unique_ptr<detail::Envelope> message = {};
  };

  void wait_for_turn();
  void open_channel();
  void consume(std::uint16_t size, const Visit& visit, Progress& progress);
  std::optional<amqp::Delivered> poll();
  void take(amqp::Delivered delivered, const Visit& visit);
  void renew(Slot slot, detail::Envelope&& message);
  void settle_batch();

  const Invocation& invocation_;
  Client& client_;
  amqp::Connection& connection_;
  const std::string queue_;
  amqp::Channel channel_ = 0;
  std::optional<amqp::Delivered> first_;
  std::uint64_t total_ = 0;
  std::uint64_t seen_ = 0;

  std::vector<Taken> batch_;
  std::uint64_t batches_ = 0;
  std::size_t largest_in_batch_ = 0;
  /// How many messages each channel holds, oldest channel first.
  std::map<amqp::Channel, std::uint64_t> held_;
  std::exception_ptr failure_;

  const std::string id_ = detail::random_id();
  bool renewing_ = false;
  std::optional<QueueWriter> writer_;
  /// Why renewing failed.
  std::string problem_;
};

/// Shows `visit` each selected message of the invocation's service, and leaves them all in the queue.
void browse(Client& client, const Invocation& invocation, const std::function<void(const detail::Envelope&)>& visit);

}  // namespace twolane::tool
