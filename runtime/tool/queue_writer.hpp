#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>

#include "client.hpp"

namespace twolane::tool {

/// Puts messages in one queue, on a connection of its own, since an alarm blocks one that publishes.
/// After the first failure it sends nothing more.
class QueueWriter {
 public:
  /// Tries whether the broker takes a publish at all. Throws `Failure` if it cannot connect.
  QueueWriter(const Invocation& invocation, std::string queue);

  /// `confirmed` is called, here or in a later call, once the broker has the message.
  void put(detail::Envelope message, std::function<void()> confirmed);
  /// Returns when all are confirmed, or something has failed.
  void await_confirms();
  /// Empty while nothing has failed.
  const std::string& problem() const { return problem_; }

 private:
  struct Unconfirmed {
    std::uint64_t tag;
    std::function<void()> confirmed;
  };

  void publish(const detail::Envelope& message, std::function<void()> confirmed);
  void serve_while(const std::function<bool()>& busy);
  void give_up(std::string problem);
  void on_event(const amqp::Event& event);

  const std::string queue_;
  Client client_;
  amqp::Channel channel_ = 0;
  std::uint64_t last_tag_ = 0;
  std::deque<Unconfirmed> unconfirmed_;
  std::string problem_;
  /// No more confirms will come.
  bool broken_ = false;
};

}  // namespace twolane::tool
