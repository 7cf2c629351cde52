#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "wire/envelope.hpp"

namespace twolane::detail {

/// Where a message stands in an ordered queue. A copy in the held queue carries this in its headers.
struct Place {
  /// Counts the queue's messages in the order of their arrival.
  std::int64_t sequence = 0;
  /// What is left of its wait for a retry.
  std::chrono::milliseconds wait = {};
  /// Whether it may have killed the process, and how many of its runs alone never finished.
  bool suspect = false;
  int starts = 0;
};

void write_place(Envelope& copy, const Place& place);
/// Nothing for a message that `write_place` has not marked.
std::optional<Place> read_place(const Envelope& copy);

}  // namespace twolane::detail
