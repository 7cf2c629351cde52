// What is known of a throw beside the origins of its conditions: its place, its function and what it is made from.
#pragma once

#include "link/provenance/provenance.hpp"
#include "rules/site.hpp"

namespace twolane::analyzer {

// Whether the exception holds a value with one of these origins, as `Error(strerror(errno))` holds a status.
bool quotes(const Provenance& provenance, const Site& site, OriginSet wanted, OriginSet unwanted);

}  // namespace twolane::analyzer
