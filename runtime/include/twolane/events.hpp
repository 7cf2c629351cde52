#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <twolane/message.hpp>

namespace twolane {
namespace detail {

inline constexpr std::string_view rejected_suffix = "_rejected";
inline constexpr std::string_view faulted_suffix = "_faulted";

template <class Message, const std::string_view& Suffix>
struct SuffixedTopic {
  static constexpr auto letters = [] {
    std::array<char, topic_of<Message>().size() + Suffix.size() + 1> joined{};
    std::size_t size = 0;
    for (const std::string_view part : {topic_of<Message>(), Suffix}) {
      for (const char letter : part) {
        joined[size++] = letter;
      }
    }
    return joined;
  }();
  static constexpr std::string_view value{letters.data(), letters.size() - 1};
};

struct RefusalFields {
  std::string_view code;
  std::string_view reason;
  std::string_view service;
};

/// Writes the message's own fields, if there is a message, beside the refusal's.
void write_refusal(JsonWriter& writer, JsonValue message, const RefusalFields& refusal);
void write_refusal(JsonWriter& writer, WriteErased write, const void* message, const RefusalFields& refusal);
/// `write` and `message` may be null.
std::string refusal_body(WriteErased write, const void* message, const RefusalFields& refusal);
Json refusal_json(const Json& message, const RefusalFields& refusal);
void read_refusal(JsonValue json, std::string& code, std::string& reason, std::string& service);
/// The refused message's own fields, as they were before `write_refusal` added to them.
JsonCopy refused_fields(JsonValue json);
/// The command is left out if `write` or `command` is null.
void write_fault(JsonWriter& writer, const RefusalFields& refusal, std::string_view message_id, WriteErased write,
                 const void* command);
/// Reads what a fault has beside a refusal's fields, and returns the command, which may be absent.
JsonValue read_fault(JsonValue json, std::string& message_id);

}  // namespace detail

/// What `on_error(generic_rejection)` publishes. In JSON, the message's fields are on one level with the other three.
template <class Message>
struct Rejected {
  static constexpr std::string_view topic = detail::SuffixedTopic<Message, detail::rejected_suffix>::value;
  Message message;
  std::string code;
  std::string reason;
  std::string service;
};

/// Tells a command's sender that the command was parked. It holds no exception text.
template <class Command>
struct Faulted {
  static constexpr std::string_view topic = detail::SuffixedTopic<Command, detail::faulted_suffix>::value;
  std::string code;
  std::string reason;
  std::string service;
  /// The command's message id. Empty in a fault from an older service.
  std::string message_id = {};
  /// Present if the service has set `BusOptions::command_in_faults`, and the command's body is JSON that decodes.
  std::optional<Command> command = {};
};

namespace detail {

template <class Message>
struct EventCodec<Rejected<Message>> {
  static Rejected<Message> read(JsonValue json) {
    Rejected<Message> rejected{read_new<Message>(refused_fields(json).root(), Dialect::plain), {}, {}, {}};
    read_refusal(json, rejected.code, rejected.reason, rejected.service);
    return rejected;
  }

  static void write(JsonWriter& writer, const Rejected<Message>& rejected) {
    write_refusal(writer, write_erased<Message>, std::addressof(rejected.message),
                  {rejected.code, rejected.reason, rejected.service});
  }
};

template <class Command>
struct EventCodec<Faulted<Command>> {
  static Faulted<Command> read(JsonValue json) {
    Faulted<Command> fault;
    read_refusal(json, fault.code, fault.reason, fault.service);
    const JsonValue command = read_fault(json, fault.message_id);
    if constexpr (Decodes<Command> && !HasCodec<Command> && std::is_move_constructible_v<Command>) {
      try {
        if (!command.absent()) fault.command.emplace(read_new<Command>(command, Dialect::plain));
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): that may be why the command was parked.
      }
    }
    return fault;
  }

  static void write(JsonWriter& writer, const Faulted<Command>& fault) {
    WriteErased write_command = nullptr;
    if constexpr (Encodes<Command> && !HasCodec<Command>) write_command = write_erased<Command>;
    write_fault(writer, {fault.code, fault.reason, fault.service}, fault.message_id, write_command,
                fault.command ? std::addressof(*fault.command) : nullptr);
  }
};

}  // namespace detail

template <class Command>
void to_json(nlohmann::json& json, const Faulted<Command>& fault) {
  detail::write_nlohmann(json, detail::write_erased<Faulted<Command>>, &fault);
}

template <class Command>
void from_json(const nlohmann::json& json, Faulted<Command>& fault) {
  fault = detail::EventCodec<Faulted<Command>>::read(detail::JsonCopy(json).root());
}

}  // namespace twolane

// A serializer, because the message need not have a default constructor.
template <class Message>
struct nlohmann::adl_serializer<twolane::Rejected<Message>> {
  static void to_json(json& out, const twolane::Rejected<Message>& rejected) {
    out = twolane::detail::refusal_json(json(rejected.message), {rejected.code, rejected.reason, rejected.service});
  }

  static twolane::Rejected<Message> from_json(const json& in) {
    return twolane::detail::EventCodec<twolane::Rejected<Message>>::read(twolane::detail::JsonCopy(in).root());
  }
};
