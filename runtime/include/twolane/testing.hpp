#pragma once

// For a service's own unit tests, with any test framework or none. Not part of twolane.hpp.

#include <chrono>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <twolane/twolane.hpp>

namespace twolane {
namespace detail {
class TestDriver;
}

// So that a failed assertion shows a name.
std::ostream& operator<<(std::ostream& out, Category category);
std::ostream& operator<<(std::ostream& out, Lane lane);
std::ostream& operator<<(std::ostream& out, Outcome outcome);

namespace testing {

/// A message as it is on the wire.
struct WireMessage {
  std::string topic = {};
  std::string body = {};
  std::string message_id = {};
  std::string correlation_id = {};
  Headers headers = {};

  template <class Message>
  bool is() const {
    return topic == detail::topic_of<Message>();
  }

  /// Throws `InvariantError` when it is on another topic.
  template <class Message>
  Message as() const {
    expect_topic(detail::topic_of<Message>());
    return detail::decode<Message>(body);
  }

 private:
  void expect_topic(std::string_view expected) const;
};

/// Those of the messages that are on `Message`'s topic, decoded.
template <class Message>
std::vector<Message> only(const std::vector<WireMessage>& messages) {
  std::vector<Message> found;
  for (const WireMessage& message : messages) {
    if (message.is<Message>()) found.push_back(message.as<Message>());
  }
  return found;
}

/// How one attempt ended, and what went out because of it.
struct Result : Report {
  /// What the handler published and sent; or the rejection; or the fault.
  std::vector<WireMessage> outgoing = {};

  template <class Message>
  std::vector<Message> published() const {
    return only<Message>(outgoing);
  }

  /// Throws `InvariantError` unless the message was rejected with an `Event`.
  template <class Event>
  Event rejection() const {
    return rejection_message().as<Event>();
  }

 private:
  const WireMessage& rejection_message() const;
};

/// Writes its log line.
std::ostream& operator<<(std::ostream& out, const Result& result);

/// A bus with a private broker, a virtual clock and no threads. Handlers run on the caller's thread, inside calls such
/// as `deliver` and `advance`, which start the bus if necessary. Use it from one thread.
class TestBus : public Bus {
 public:
  /// `url` is ignored. `service` is "test" unless set. Nothing is logged unless there is an `observer`.
  explicit TestBus(BusOptions options = {});

  /// Deleted, because it would wait for a signal while no handler can run.
  void run() = delete;  // NOLINT(bugprone-derived-method-shadowing-base-method)

  /// Runs the handler, and all resulting work that has no delay. Returns the last attempt at this message; behind an
  /// open breaker there is none, and `attempt` is 0. Throws `ConfigurationError` if nothing subscribes to the topic.
  template <class Message>
  Result deliver(const Message& message, const SendOptions& options = {}) {
    return deliver_payload(detail::encode(message, detail::MessageKind::event), options);
  }
  /// The same for a body as another program might send it, well formed or not.
  Result deliver_body(std::string_view topic, std::string body, const SendOptions& options = {});
  /// Delivers the last delivered message as a duplicate: with the same ids, and with `maybe_duplicate()` true.
  Result deliver_again();
  /// The same for the message of an earlier `deliver`.
  Result deliver_again(const Result& earlier);

  /// Moves the clock, stopping at each retry, probe and request timeout on the way. Gives the attempts that it ran.
  std::vector<Result> advance(std::chrono::nanoseconds duration);
  /// Moves the clock until no retry is waiting.
  std::vector<Result> run_retries();
  /// Runs the work that `send`, `publish` and `request` have queued, without moving the clock.
  std::vector<Result> run_pending() { return advance({}); }
  /// How far the clock has moved.
  std::chrono::nanoseconds elapsed() const;

  /// Every message counts as routed to some other service. After this call, messages on this topic are unroutable.
  template <class Message>
  void make_unroutable() {
    make_unroutable(detail::topic_of<Message>());
  }
  void make_unroutable(std::string_view topic);

  /// All that the bus has published and sent, in order. What the test delivered is not among it.
  const std::vector<WireMessage>& published() const;
  template <class Message>
  std::vector<Message> published() const {
    return only<Message>(published());
  }

  /// The error queue.
  std::vector<WireMessage> parked() const;
  template <class Message>
  std::vector<Message> parked() const {
    return only<Message>(parked());
  }

  /// Every attempt so far.
  const std::vector<Result>& results() const;
  /// Every notice so far, such as a rule that can never match.
  const std::vector<Notice>& notices() const;

 private:
  TestBus(BusOptions options, const std::shared_ptr<detail::TestDriver>& driver);
  Result deliver_payload(detail::Payload payload, const SendOptions& options);

  /// Owned by the base class, which still reports to it while it stops.
  detail::TestDriver& driver_;
};

}  // namespace testing
}  // namespace twolane
