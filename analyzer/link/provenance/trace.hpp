#pragma once

#include "link/provenance/conditions.hpp"

namespace twolane::analyzer {

// Where a value came from, for the notes of a finding. Either place may be missing.
struct Trace {
  Location read;     // where it was taken from the message
  std::string name;  // of the member or the parameter there
  bool is_parameter = false;
  Location lookup;  // where the message selected state with it
};

// Follows a value back to the message, in the callers of its frame and then in those nearest to a handler.
Trace trace_to_message(const Provenance& provenance, FrameTerm value);

}  // namespace twolane::analyzer
