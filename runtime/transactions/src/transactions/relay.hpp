#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "pipeline/bus_parts.hpp"
#include "transactions/database.hpp"

namespace twolane::detail {

/// Moves a service's messages from the outbox to the broker, oldest first. A row is deleted once the broker has
/// confirmed it, and a batch ends before the next is read.
class Relay {
 public:
  enum class Progress { idle, moved, blocked };

  explicit Relay(const BusParts& parts) : parts_(parts), service_(printable(parts.options.service)) {}

  /// Moves one batch. `blocked` says that the broker is away, or that another instance is at work.
  Progress move_batch(DatabaseConnection& connection);
  /// From any thread: no wait for confirms goes on past this time.
  void end_by(Clock::time_point deadline);

 private:
  /// Shared with the transport's callbacks, which may come after a wait was given up.
  struct Confirms {
    std::mutex mutex;
    std::condition_variable changed;
    Clock::time_point deadline = Clock::time_point::max();
  };

  std::vector<PublishResult> publish(const std::vector<OutboxRow>& rows);
  std::string held_topics() const;
  void hold(const OutboxRow& row, const std::string& reason);

  const BusParts& parts_;
  const std::string service_;
  const std::shared_ptr<Confirms> confirms_ = std::make_shared<Confirms>();
  /// Within a batch, a message that the broker turns away is overtaken. A broker that has just come back does that, so
  /// batches begin with one message, and grow only while all of each is confirmed.
  int batch_size_ = 1;
  /// Topics whose oldest message the broker will not take, and when to try each again. Other topics go on meanwhile.
  std::map<std::string, Clock::time_point> held_;
};

}  // namespace twolane::detail
