#pragma once

#include <twolane/observer.hpp>

#include "handle/attempt.hpp"

namespace twolane::detail {

/// What the observer and the tracer are told. It is derived from the attempt and its plan, and decides nothing.
Report report_of(const Attempt& attempt, const Plan& plan);
/// The same for an attempt that has ended, whose texts it takes.
Report last_report_of(Attempt& attempt, const Plan& plan);

}  // namespace twolane::detail
