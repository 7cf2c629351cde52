#pragma once

#include <cstdint>

namespace twolane::detail {

/// A message's earlier attempts. This travels in the headers of its copies.
struct History {
  /// Attempts that have ended.
  int attempts = 0;
  int transient_retries = 0;
  int semi_transient_retries = 0;
  /// Runs alone that never finished, counted before the message last left the suspect queue.
  int starts = 0;
  /// A hash of the one way in which every attempt has failed. Zero when they differed, or an outage explains them.
  std::int64_t same_failure = 0;
  /// When the first of those attempts ended, in microseconds since 1970.
  std::int64_t failing_since = 0;
  /// It came with no message id, and the bus gave it one.
  bool given_id = false;
};

}  // namespace twolane::detail
