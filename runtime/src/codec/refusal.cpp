// The body of a generic rejection or a fault.

#include <twolane/events.hpp>

#include <functional>

namespace twolane::detail {
namespace {

/// Holds the message's own `code`, `reason` or `service`: a coupon's code, say, or a cancellation's reason.
constexpr std::string_view shadowed = "twolane_shadowed";
/// Holds a message whose JSON is not an object.
constexpr std::string_view whole = "twolane_message";

bool is_refusal_field(std::string_view name) { return name == "code" || name == "reason" || name == "service"; }

/// Calls `each(key)` for the members of an object whose names pass.
template <class Test, class Action>
void for_keys(JsonValue object, const Test& passes, const Action& each) {
  for (JsonValue key = object.first(); key != object.after(); key = key.after().after()) {
    if (passes(key.string())) each(key);
  }
}

void read_refusal_field(JsonValue json, std::string_view name, std::string& text, Presence presence) {
  try {
    const JsonValue member = find_member(json, name);
    if (presence == Presence::defaulted && (member.absent() || member.is(JsonValue::Kind::null))) return;
    read_member<std::string>(member, &text, Dialect::plain);
  } catch (const CodecError&) {
    rethrow_within(name);
  }
}

}  // namespace

void write_refusal(JsonWriter& writer, JsonValue message, const RefusalFields& refusal) {
  const std::pair<std::string_view, std::string_view> added[] = {
      {"code", refusal.code}, {"reason", refusal.reason}, {"service", refusal.service}};
  const auto* next_added = std::begin(added);
  // The message's members are sorted, and these go in their places among them.
  const auto write_added_before = [&](std::string_view name) {
    for (; next_added != std::end(added) && next_added->first < name; ++next_added) {
      writer.identifier_key(next_added->first);
      writer.string(next_added->second);
    }
  };
  const auto write_member = [&](JsonValue key) {
    writer.key(key.string());
    write_value(writer, key.after());
  };

  writer.begin_object();
  const bool is_object = !message.absent() && message.is(JsonValue::Kind::object);
  bool shadows = false;
  if (is_object) {
    for_keys(message, is_refusal_field, [&](JsonValue /*key*/) { shadows = true; });
    for_keys(message, std::not_fn(is_refusal_field), [&](JsonValue key) {
      write_added_before(key.string());
      write_member(key);
    });
  }
  write_added_before(whole);
  if (shadows) {
    writer.identifier_key(shadowed);
    writer.begin_object();
    for_keys(message, is_refusal_field, write_member);
    writer.end_object();
  } else if (!is_object && !message.absent()) {
    writer.identifier_key(whole);
    write_value(writer, message);
  }
  writer.end_object();
}

void write_refusal(JsonWriter& writer, WriteErased write, const void* message, const RefusalFields& refusal) {
  if (write == nullptr) return write_refusal(writer, JsonValue(), refusal);
  write_refusal(writer, JsonDocument(write_text(write, message, writer.replaces_bad_text())).root(), refusal);
}

std::string refusal_body(WriteErased write, const void* message, const RefusalFields& refusal) {
  const auto write_all = [&](JsonWriter& writer) { write_refusal(writer, write, message, refusal); };
  using WriteAll = decltype(write_all);
  const auto call = [](JsonWriter& writer, const void* all, Dialect) { (*static_cast<WriteAll*>(all))(writer); };
  return write_text(call, &write_all, true);
}

Json refusal_json(const Json& message, const RefusalFields& refusal) {
  using Parts = std::pair<JsonValue, RefusalFields>;
  const JsonCopy copy(message);
  const Parts parts{copy.root(), refusal};
  const auto write = [](JsonWriter& writer, const void* erased, Dialect) {
    write_refusal(writer, static_cast<const Parts*>(erased)->first, static_cast<const Parts*>(erased)->second);
  };
  Json json;
  write_nlohmann(json, write, &parts);
  return json;
}

void read_refusal(JsonValue json, std::string& code, std::string& reason, std::string& service) {
  expect_object(json, Dialect::plain);
  read_refusal_field(json, "code", code, Presence::required);
  read_refusal_field(json, "reason", reason, Presence::required);
  // Rejections written by hand or by DShop have none.
  read_refusal_field(json, "service", service, Presence::defaulted);
}

void write_fault(JsonWriter& writer, const RefusalFields& refusal, std::string_view message_id, WriteErased write,
                 const void* command) {
  const auto add = [&](std::string_view name, std::string_view text) {
    writer.identifier_key(name);
    writer.string(text);
  };
  writer.begin_object();
  add("code", refusal.code);
  if (write != nullptr && command != nullptr) {
    writer.identifier_key("command");
    write(writer, command, Dialect::plain);
  }
  if (!message_id.empty()) add("message_id", message_id);
  add("reason", refusal.reason);
  add("service", refusal.service);
  writer.end_object();
}

JsonValue read_fault(JsonValue json, std::string& message_id) {
  read_refusal_field(json, "message_id", message_id, Presence::defaulted);
  return json.member("command");
}

JsonCopy refused_fields(JsonValue json) {
  expect_object(json, Dialect::plain);
  if (const JsonValue message = json.member(whole); !message.absent()) {
    return {{message.words(), message.after().words()}, json.text()};
  }
  std::vector<std::uint32_t> words(1);
  const auto keep = [&](JsonValue key) { words.insert(words.end(), key.words(), key.after().after().words()); };
  for_keys(json, [](std::string_view name) { return !is_refusal_field(name) && name != shadowed; }, keep);
  if (const JsonValue own = json.member(shadowed); !own.absent()) {
    expect_object(own, Dialect::plain);
    for_keys(own, [](std::string_view) { return true; }, keep);
  }
  words[0] = JsonValue::word_of(JsonValue::Kind::object, words.size());
  return {std::move(words), json.text()};
}

}  // namespace twolane::detail
