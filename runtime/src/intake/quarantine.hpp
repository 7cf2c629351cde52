#pragma once

// The rules that single out a message that kills the process.
//
// A broker counts each return of a delivery, whatever caused it, and a policy may drop a message after three. So a
// count only makes a message a suspect, and the bus keeps its own returns from raising a count that far.

#include "transport/transport.hpp"

namespace twolane::detail {

/// Returns that make a message a suspect, in a queue that counts them.
inline constexpr int returns_to_suspect = 3;
/// Starts alone, none of which ended, after which a suspect is parked.
inline constexpr int starts_to_park = 5;

/// False for a classic queue, and for one whose type is not known.
bool counts_returns(const QueueSpec& queue);

bool is_suspect(const Delivery& delivery, bool queue_counts_returns);

/// True when the broker may take the delivery back, which keeps its place in the queue. Otherwise a copy goes to the
/// back of the queue, and counts no return. A queue with no count has only the choice between its order and suspects.
bool may_return_in_place(const Delivery& delivery, bool queue_counts_returns, bool order_matters);

/// For a delivery from the suspect queue. A message is fetched from there only at the moment when it starts, so each
/// return is a start that never ended.
int unfinished_starts(const Delivery& delivery);

}  // namespace twolane::detail
