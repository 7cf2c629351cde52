#pragma once

#include <cstddef>
#include <optional>

#include "transport/transport.hpp"
#include "wire/place.hpp"

namespace twolane::detail {

/// A delivery that the bus holds and has not started.
struct Arrival {
  Delivery delivery;
  /// The index of the subscription that it is for.
  std::optional<std::size_t> subscriber = {};
  /// It was fetched with `basic.get`, so the broker's prefetch does not count it.
  bool fetched = false;
  bool suspect = false;
  /// It may be requeued with a nack, instead of by publishing a copy.
  bool in_place = true;
  /// In an ordered queue.
  std::optional<Place> place = {};
};

/// How an arrival that a worker took has ended.
struct Finish {
  bool succeeded = false;
  bool fetched = false;
  Clock::time_point arrived = {};
  Clock::duration handler_time = {};
  Clock::time_point time = {};
};

}  // namespace twolane::detail
