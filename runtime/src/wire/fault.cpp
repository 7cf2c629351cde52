#include "wire/fault.hpp"

#include <twolane/events.hpp>

#include "codec/content_encoding.hpp"
#include "wire/outgoing.hpp"

namespace twolane::detail {
namespace {

struct FaultParts {
  RefusalFields refusal;
  std::string_view message_id;
  JsonValue command = {};
};

std::string fault_body(const FaultParts& parts) {
  const auto write = [](JsonWriter& writer, const void* erased, Dialect) {
    const auto& [refusal, message_id, command] = *static_cast<const FaultParts*>(erased);
    const auto write_command = [](JsonWriter& into, const void* value, Dialect) {
      write_value(into, *static_cast<const JsonValue*>(value));
    };
    write_fault(writer, refusal, message_id, write_command, command.absent() ? nullptr : &command);
  };
  return write_text(write, &parts, /*replaces_bad_text=*/true);
}

/// Nothing when the command is not JSON, or would make the fault too large or too deep for its reader.
std::optional<std::string> fault_body_with_command(FaultParts parts, const Envelope& input) {
  try {
    const std::optional<std::string> content = decode_content(input);
    const JsonDocument command(content ? *content : input.body);
    parts.command = command.root();
    std::string body = fault_body(parts);
    if (body_size_fault(body)) return std::nullopt;
    const JsonDocument readable(body);
    return body;
  } catch (const CodecError&) {
    return std::nullopt;
  }
}

}  // namespace

Envelope fault_message(std::string_view topic, const BusOptions& options, const Envelope& input,
                       std::string_view queue) {
  const std::string fault_topic = std::string(topic).append(faulted_suffix);
  const std::string code = std::string(topic.substr(topic.rfind('.') + 1)) + "_error";
  const FaultParts parts{{code, "The command could not be processed.", options.service}, input.properties.message_id};
  std::optional<std::string> body = options.command_in_faults ? fault_body_with_command(parts, input) : std::nullopt;
  return follow_up_message(
      {MessageKind::event, fault_topic, json_content_type, body ? std::move(*body) : fault_body(parts)}, {}, input,
      queue, 0);
}

}  // namespace twolane::detail
