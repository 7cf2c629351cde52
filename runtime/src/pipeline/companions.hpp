#pragma once

#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "report/own_thread.hpp"
#include "transport/transport.hpp"

namespace twolane::detail {

struct BusParts;

/// Background work of a middleware, such as emptying an outbox. It starts when it is constructed.
class Companion {
 public:
  virtual ~Companion() = default;
  /// With `Drive::by_hand` it has no thread, and this does what is due. False when there was nothing to do.
  virtual bool step() = 0;
  /// Called when no handler runs any more, while the transport can still publish.
  virtual void stop(Clock::time_point deadline) = 0;
};

/// Middleware that needs a companion on each bus that uses it.
class CompanionSource {
 public:
  virtual ~CompanionSource() = default;
  /// Called by `Bus::start`, before any message is consumed. If it throws, `start` fails.
  virtual void check(const BusParts& parts) = 0;
  virtual std::unique_ptr<Companion> make_companion(const BusParts& parts, Drive drive) = 0;
};

/// The companions of one session.
class Companions {
 public:
  explicit Companions(Drive drive) : drive_(drive) {}

  /// Makes it at the first call. Null after `stop`.
  Companion* of(CompanionSource& source, const BusParts& parts) {
    const std::lock_guard lock(mutex_);
    if (stopped_) return nullptr;
    for (const auto& [maker, companion] : made_) {
      if (maker == &source) return companion.get();
    }
    return made_.emplace_back(&source, source.make_companion(parts, drive_)).second.get();
  }

  /// Only for a bus that has no threads.
  bool step() {
    bool worked = false;
    for (const auto& entry : made_) {
      worked |= entry.second->step();
    }
    return worked;
  }

  void stop(Clock::time_point deadline) {
    {
      const std::lock_guard lock(mutex_);
      stopped_ = true;
    }
    for (const auto& entry : made_) {
      entry.second->stop(deadline);
    }
  }

 private:
  const Drive drive_;
  std::mutex mutex_;
  std::vector<std::pair<const CompanionSource*, std::unique_ptr<Companion>>> made_;
  bool stopped_ = false;
};

}  // namespace twolane::detail
