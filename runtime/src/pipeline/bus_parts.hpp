#pragma once

#include <twolane/options.hpp>

#include "pipeline/companions.hpp"
#include "pipeline/subscriptions.hpp"
#include "report/reporter.hpp"
#include "transport/transport.hpp"

namespace twolane::detail {

/// What the stages of a running bus share. All of it outlives them.
struct BusParts {
  const BusOptions& options;
  const Subscriptions& subscriptions;
  Transport& transport;
  Reporter& reporter;
  Companions& companions;
};

}  // namespace twolane::detail
