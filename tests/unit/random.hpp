#pragma once

// Random values for property tests. Call them inside `rc::check`.

#include <rapidcheck.h>

namespace twolane::test {

/// From `lowest` to `highest`, evenly, whatever size RapidCheck has reached.
inline int any_int(int lowest, int highest) { return *rc::gen::resize(100, rc::gen::inRange(lowest, highest + 1)); }

inline bool any_bool() { return any_int(0, 1) == 0; }

}  // namespace twolane::test
