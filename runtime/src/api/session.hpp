#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "api/requests.hpp"
#include "api/sender.hpp"
#include "pipeline/pipeline.hpp"

namespace twolane::detail {

/// A bus's connections and all that depends on them, from its first use until its stop.
class Session {
 public:
  Session(const BusOptions& options, const Subscriptions& subscriptions, std::shared_ptr<Transport> transport,
          Reporter& reporter, Drive drive);
  ~Session() { close(); }

  /// Throws `ConnectionError`.
  void start(const std::function<bool()>& cancelled);
  /// Returns at once, so that a handler may call it.
  void begin_stop();
  /// Drains and disconnects.
  void close();

  bool started() const { return pipeline() != nullptr; }
  /// Null until started.
  Pipeline* pipeline() const;
  const BusParts& parts() const { return parts_; }
  Sender& sender() { return sender_; }
  Requests& requests() { return requests_; }
  Health health() const;

 private:
  const std::shared_ptr<Transport> transport_;
  Companions companions_;
  const BusParts parts_;
  const Drive drive_;
  DelayRelay relay_{parts_};
  Sender sender_{parts_, relay_};
  Requests requests_{parts_, sender_, drive_};

  mutable std::mutex mutex_;
  std::unique_ptr<Pipeline> pipeline_;
  std::atomic<bool> consuming_ = false;
  std::once_flag closed_;
};

}  // namespace twolane::detail
