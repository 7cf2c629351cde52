// Calls that look like I/O, but only take a part out of the message.
#pragma once

#include "link/provenance/provenance.hpp"

namespace twolane::analyzer {

// Whether a C function only looks into a library's object that is the message, as `json_object_size(request)` does.
bool inspects_message(const Provenance& provenance, const CallContext& context, TermId call);

// Whether the call takes the next part of a message that is a stream. What it gives is the message, even if it has to
// fetch it from a socket.
bool reads_stream(const Provenance& provenance, const CallContext& context, TermId call);

}  // namespace twolane::analyzer
