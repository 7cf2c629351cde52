#pragma once

#include "invocation.hpp"

namespace twolane::tool {

Exit list_errors(const Invocation& invocation);
Exit show_errors(const Invocation& invocation);
Exit export_errors(const Invocation& invocation);
Exit import_errors(const Invocation& invocation);
Exit replay_errors(const Invocation& invocation);
Exit discard_errors(const Invocation& invocation);
Exit show_status(const Invocation& invocation);
Exit send_command(const Invocation& invocation);
Exit watch_topics(const Invocation& invocation);

}  // namespace twolane::tool
