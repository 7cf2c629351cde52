#pragma once

#include "transport/descriptor.hpp"

namespace twolane::detail {

/// Catches SIGINT and SIGTERM on any thread while it lives, and then restores their handlers. Several may exist at
/// once, and all receive the signal. A second signal has its default effect, and ends the process.
class StopSignals {
 public:
  StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  bool arrived() const;
  /// Returns when a signal has arrived or the bell rings.
  void wait(const Bell& bell) const;

 private:
  const Bell& signalled_;
};

}  // namespace twolane::detail
