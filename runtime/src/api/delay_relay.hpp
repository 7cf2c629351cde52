#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "pipeline/bus_parts.hpp"
#include "settle/in_flight.hpp"

namespace twolane::detail {

/// Publishes the service's delayed messages when they are due, and parks an unroutable command. When no instance runs,
/// the broker forwards them by itself, but can only keep such a command until a queue is bound.
class DelayRelay {
 public:
  explicit DelayRelay(const BusParts& parts) : parts_(parts) {}

  /// Does nothing after the first time. Throws `ConnectionError`.
  void start();
  void stop();
  const InFlight& in_flight() const { return in_flight_; }

 private:
  void relay(Delivery&& delivery);
  std::optional<Publication> onward(const Envelope& message) const;
  void park(const std::shared_ptr<Delivery>& delivery, const std::string& reason);
  void finish(const Receipt& receipt, const PublishResult& result);

  const BusParts& parts_;
  InFlight in_flight_;
  /// Held for the whole of a start, and taken before `mutex_`.
  std::mutex start_mutex_;
  std::mutex mutex_;
  std::optional<SourceId> source_;
  bool stopped_ = false;
};

}  // namespace twolane::detail
