#pragma once

#include <string_view>

#include <twolane/options.hpp>

#include "wire/envelope.hpp"

namespace twolane::detail {

/// The `Faulted` event for a command that came on `topic`, and was parked from `queue`.
Envelope fault_message(std::string_view topic, const BusOptions& options, const Envelope& input,
                       std::string_view queue);

}  // namespace twolane::detail
