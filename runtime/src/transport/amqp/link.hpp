#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "transport/amqp/connection.hpp"
#include "transport/amqp/dial.hpp"
#include "transport/transport.hpp"

namespace twolane::detail::amqp {

/// An I/O thread and its connection, which it makes again whenever it is lost.
class Link {
 public:
  /// The work done on the thread.
  class Client {
   public:
    /// Returns once `closing()`; throws `LinkError` when the connection is lost.
    virtual void serve(Connection& connection) = 0;
    /// Called when a connection has ended, and then now and again until there is a new one.
    virtual void disconnected() = 0;

   protected:
    ~Client() = default;
  };

  Link(Client& client, const Settings& settings, std::string role, Notify notify);
  ~Link() { close(); }

  /// Makes the first connection on the calling thread, unless it is made already. Throws `ConnectionError`.
  void connect(const std::function<bool()>& cancelled);
  /// Gives the client until the deadline to finish, and at least a moment. Then breaks the socket.
  void close(Clock::time_point deadline = {});
  /// Returns when the time is up or the bell rings.
  void pause(Clock::duration duration) const;

  const Bell& bell() const { return bell_; }
  bool closing() const { return closing_; }
  bool started() const { return started_; }
  bool connected() const { return connected_; }
  bool blocked() const { return blocked_; }

 private:
  /// Tries each endpoint once. Throws the refusal if there was one, and otherwise every endpoint's error.
  State dial_any();
  State redial();
  void run(State state);
  void on_blocked(const std::optional<std::string>& reason);

  Client& client_;
  const Settings& settings_;
  const std::string role_;
  const Notify notify_;
  Bell bell_;
  Interrupter interrupter_;
  std::size_t endpoint_ = 0;

  std::atomic<bool> started_ = false;
  std::atomic<bool> connected_ = false;
  std::atomic<bool> blocked_ = false;
  std::atomic<bool> closing_ = false;

  /// Held while connecting for the first time, and while closing.
  std::mutex lifecycle_mutex_;
  std::mutex finished_mutex_;
  std::condition_variable finished_changed_;
  bool finished_ = false;
  std::thread thread_;
};

}  // namespace twolane::detail::amqp
