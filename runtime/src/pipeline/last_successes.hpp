#pragma once

#include <atomic>
#include <chrono>
#include <vector>

#include "decide/plan.hpp"
#include "transport/transport.hpp"

namespace twolane::detail {

/// When each subscription's latest successful attempt began. Any thread may use it.
class LastSuccesses {
 public:
  explicit LastSuccesses(std::size_t subscriptions) : began_(subscriptions) {}

  void note(std::size_t subscription, Clock::time_point began) {
    began_[subscription].store(began, std::memory_order_relaxed);
  }

  /// In the time of day, which other instances share. A success reads only the steady clock.
  void tell(std::size_t subscription, Circumstances& circumstances) const {
    using std::chrono::microseconds;
    const Clock::time_point began = began_[subscription].load(std::memory_order_relaxed);
    circumstances.now = std::chrono::floor<microseconds>(std::chrono::system_clock::now().time_since_epoch()).count();
    if (began == Clock::time_point()) return;
    circumstances.last_success = circumstances.now - std::chrono::ceil<microseconds>(Clock::now() - began).count();
  }

 private:
  std::vector<std::atomic<Clock::time_point>> began_;
};

}  // namespace twolane::detail
