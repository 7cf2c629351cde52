#pragma once

// The rules that single out a message that kills the process.
//
// A broker counts every redelivery, whatever caused it, and a policy may drop a message after three. So a high count
// only makes a message a suspect, and the bus limits its own requeues so that they never raise a count that far.

#include "transport/transport.hpp"

namespace twolane::detail {

/// The number of redeliveries that makes a message a suspect, in a queue that counts them.
inline constexpr int returns_to_suspect = 3;
/// A suspect is parked after this many runs alone that never finished.
inline constexpr int starts_to_park = 5;

/// False for a classic queue, and for one whose type is not known.
bool counts_returns(const QueueSpec& queue);

bool is_suspect(const Delivery& delivery, bool queue_counts_returns);

/// True when the delivery may be requeued, which keeps its place in the queue. Otherwise a copy goes to the back, with
/// no redelivery counted. In a queue with no count, requeuing keeps the order but makes the message a suspect.
bool may_return_in_place(const Delivery& delivery, bool queue_counts_returns, bool order_matters);

/// For a delivery from the suspect queue. A message is fetched from there only when it is about to run, so each
/// redelivery stands for a run that never finished.
int unfinished_starts(const Delivery& delivery);

}  // namespace twolane::detail
