// Which of a handler's inputs are its message.
#pragma once

#include "link/provenance/data.hpp"
#include "model/terms.hpp"

namespace twolane::analyzer {

// Of a parameter of a handler that does not use the runtime, or of a reference among its message's members. It is the
// message, with three exceptions. A reply that is to be filled in holds nothing of the sender's yet. The server and its
// settings are the program's own. The connection or session that the message came by is state that it selects.
OriginSet origin_of_input(const Symbol& parameter);

}  // namespace twolane::analyzer
