// Message bodies: against nlohmann, and through every type of member.

#include <twolane/events.hpp>

#include "codec/content_encoding.hpp"
#include "target.hpp"
#include "unit/messages/reference.hpp"

namespace twolane::fuzz {
namespace {

enum class Status { paid, sent_back };
TWOLANE_ENUM(Status, paid, sent_back)

struct Card {
  Status status;
};
TWOLANE_DSHOP_JSON(Card, status)

struct Everything {
  static constexpr std::string_view topic = "fuzz.everything";
  Decimal amount;
  std::chrono::sys_time<std::chrono::nanoseconds> at;
  std::chrono::sys_days day;
  std::chrono::milliseconds wait{};
  std::vector<std::byte> bytes;
  std::map<int, std::string> names;
  std::variant<std::monostate, Card> method;
  std::string reason;
};
TWOLANE_JSON_WITH_DEFAULTS(Everything, amount, at, day, wait, bytes, names, method, reason)

/// What has been read can be written, and is then read and written the same.
template <class Message>
void read_and_write(std::string_view body) {
  const auto body_of = [](const Message& message) { return detail::encode(message, detail::MessageKind::event).body; };
  std::optional<Message> message;
  try {
    message = detail::decode<Message>(body);
  } catch (const CodecError&) {
    return;
  }
  const std::string written = body_of(*message);
  require(body_of(detail::decode<Message>(written)) == written, "a message changes on the round trip");
}

/// The first line is the content encoding, and the rest the body.
void undo_encoding(std::string_view input) {
  const std::size_t end = input.find('\n');
  if (!input.starts_with("gzip") || end == std::string_view::npos) return;
  try {
    detail::decode_content({.properties = {.content_encoding = std::string(input.substr(0, end))},
                            .body = std::string(input.substr(end + 1))});
  } catch (const CodecError&) {
    return;
  }
}

}  // namespace

std::vector<std::string> seeds() {
  using namespace std::string_literals;
  return {
      R"({"cartId":18446744073709551615,"express":true,"items":[{"product_id":"Zo\u00eb \ud83d\ude00 é","quantity":2.0,"price":0.5e-3}],"x":[null,{}]})",
      R"({"amount":-1234567890123456.78e1,"at":"2026-12-31T22:15:07.1234567+05:30","day":"2024-02-29"})",
      R"({"wait":"-P1DT2H3M4.5S","bytes":"Af/+AA==","names":{"-1":"a"},"method":{"type":"card","Status":"SentBack"}})",
      R"({"wait":"1.02:03:04.5","bytes":[1,255],"names":[[1,"a"]],"method":null,"amount":"19.90"})",
      R"({"code":"no","reason":"No.","service":"shop","twolane_shadowed":{"reason":"mine"}})",
      "gzip:latin1\n\x1f\x8b\x08\0\0\0\0\0\0\x03\xab\xae\x05\0\x43\xbf\xa6\xa3\x02\0\0\0"s,
  };
}

void run(std::string_view input) {
  undo_encoding(input);
  if (reference::compare(input) == reference::Result::not_json) return;
  read_and_write<Everything>(input);
  read_and_write<Rejected<Everything>>(input);
}

}  // namespace twolane::fuzz
