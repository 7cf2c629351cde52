#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <twolane/answer.hpp>
#include <twolane/detail/erasure.hpp>
#include <twolane/options.hpp>

namespace twolane {

class Bus;

namespace detail {
class BusCore;
BusCore& core_of(Bus& bus) noexcept;
}  // namespace detail

struct Health {
  /// Started, connected, not blocked, and with every subscription's queue in place. An open breaker does not count
  /// against it: restarting the service would not bring its database back.
  bool ready = false;
  bool connected = false;
  /// The broker is blocking publishes, because of a memory or disk alarm.
  bool blocked = false;
  /// Messages whose handler has started and whose outcome the broker has not confirmed.
  std::size_t in_flight = 0;

  struct Breaker {
    std::string topic;
    bool open = false;
  };
  std::vector<Breaker> breakers = {};

  struct SlowHandler {
    std::string topic;
    std::string message_id;
    std::chrono::milliseconds running_for = {};
  };
  /// Handlers that are still running after `BusOptions::slow_handler_after`, or after their `Timeout`.
  std::vector<SlowHandler> slow_handlers = {};
  /// Topics and queues whose messages the bus holds back, because a destination queue is full or has no leader. While
  /// there are any, the bus is not ready.
  std::vector<std::string> refusing = {};
};

/// Called when a send has ended: with null once the broker has confirmed it, and otherwise with a `PublishError`. It
/// runs on the observer's thread, so it should be quick.
using SendCallback = std::function<void(std::exception_ptr error)>;

/// A service's connection to the broker. Subscribe first, then `run` or `start`. Every member is thread-safe.
class Bus {
 public:
  /// Checks the options, and does not connect yet.
  explicit Bus(BusOptions options);
  Bus(const Bus&) = delete;
  Bus& operator=(const Bus&) = delete;
  /// Stops the bus. Declare it after whatever its handlers use.
  ~Bus();

  /// Runs `middleware(Context&, Next)` around every attempt of every subscription. The first one given is the
  /// outermost. Call it before the bus starts.
  template <class Middleware>
  void use(Middleware&& middleware) {
    add_middleware(detail::make_middleware<std::decay_t<Middleware>>(std::forward<Middleware>(middleware)));
  }

  /// After the handler, in any order: `on_error(mapper)` or `never_rejects`, a `FailPolicy`, and the other options of
  /// <twolane/subscription.hpp>.
  template <class Message, class Handler, class... Options>
  void subscribe_command(Handler&& handler, Options&&... options) {
    subscribe(detail::make_subscription<Message>(detail::MessageKind::command, std::forward<Handler>(handler),
                                                 std::forward<Options>(options)...));
  }

  template <class Message, class Handler, class... Options>
  void subscribe_event(Handler&& handler, Options&&... options) {
    subscribe(detail::make_subscription<Message>(detail::MessageKind::event, std::forward<Handler>(handler),
                                                 std::forward<Options>(options)...));
  }

  /// Returns once the bus is consuming. Throws `ConnectionError`.
  void start();
  /// Lets running handlers finish and publish, and requeues the messages that have not started. When called from a
  /// handler or a callback, it begins the stop without waiting for it, and makes `run` return.
  void stop();
  /// Starts, waits for SIGINT, SIGTERM or `stop`, and stops.
  void run();

  /// Returns the correlation id after the publisher confirm. Throws `PublishError`, also for an unroutable command.
  template <class Command>
  std::string send(const Command& command, const SendOptions& options = {}) {
    return transmit(detail::encode(command, detail::MessageKind::command), options);
  }

  /// Returns the correlation id after the publisher confirm, whether or not a queue is bound for the event.
  template <class Event>
  std::string publish(const Event& event, const SendOptions& options = {}) {
    return transmit(detail::encode(event, detail::MessageKind::event), options);
  }

  /// Like `send`, but does not wait for the confirm. It blocks only while 10,000 messages are unconfirmed, or 10,000
  /// callbacks are waiting to run.
  template <class Command>
  std::string send_async(const Command& command, SendCallback done, const SendOptions& options = {}) {
    return transmit(detail::encode(command, detail::MessageKind::command), options, std::move(done));
  }

  template <class Event>
  std::string publish_async(const Event& event, SendCallback done, const SendOptions& options = {}) {
    return transmit(detail::encode(event, detail::MessageKind::event), options, std::move(done));
  }

  /// Sends a command, and calls `callback` once with how it ended: an `Answer<Command, Success, Rejections...>`.
  /// With no rejection named it is `Rejected<Command>`. Callbacks run one at a time, on a thread that runs no handler.
  /// Returns the correlation id.
  template <class Success, class... Rejections, class Command>
  std::string request(
      const Command& command,
      std::type_identity_t<std::function<void(typename detail::AnswerTo<Command, Success, Rejections...>::type)>>
          callback,
      const RequestOptions& options = {}) {
    return ask(detail::encode(command, detail::MessageKind::command), options,
               detail::make_awaited(std::move(callback)));
  }

  /// The same, as a future.
  template <class Success, class... Rejections, class Command>
  auto request(const Command& command, const RequestOptions& options = {}) {
    using Result = typename detail::AnswerTo<Command, Success, Rejections...>::type;
    const auto promise = std::make_shared<std::promise<Result>>();
    std::future<Result> answer = promise->get_future();
    detail::Awaited awaited =
        detail::make_awaited<Result>([promise](Result result) { promise->set_value(std::move(result)); });
    awaited.completes_future = true;
    ask(detail::encode(command, detail::MessageKind::command), options, std::move(awaited));
    return answer;
  }

  const std::string& service() const noexcept;
  Health health() const;
  /// The answer to a readiness probe.
  bool ready() const { return health().ready; }

 protected:
  explicit Bus(std::unique_ptr<detail::BusCore> core);
  detail::BusCore& core() const noexcept { return *core_; }

 private:
  friend detail::BusCore& detail::core_of(Bus& bus) noexcept;

  void add_middleware(detail::Middleware middleware);
  void subscribe(detail::Subscription subscription);
  std::string transmit(detail::Payload payload, const SendOptions& options);
  std::string transmit(detail::Payload payload, const SendOptions& options, SendCallback done);
  std::string ask(detail::Payload command, const RequestOptions& options, detail::Awaited awaited);

  std::unique_ptr<detail::BusCore> core_;
};

}  // namespace twolane
