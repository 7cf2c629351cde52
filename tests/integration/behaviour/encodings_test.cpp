// Bodies that declare an encoding, as other producers send them.

#include "scene.hpp"
#include "support/gzip.hpp"

namespace twolane::test::encodings {

struct Blob {
  std::string bytes;
};

}  // namespace twolane::test::encodings

template <>
struct twolane::MessageTraits<twolane::test::encodings::Blob> {
  static constexpr std::string_view topic = test::Reserve::topic;
  static test::encodings::Blob decode(std::string_view body) { return {std::string(body)}; }
};

namespace twolane::test::encodings {

class Encodings : public Scene {};

TEST_F(Encodings, TheHandlerGetsTheDecodedMessageAndCopiesKeepTheOriginalBytes) {
  Mailbox<std::string> seen;
  Bus bus(options());
  bus.subscribe_command<Reserve>(
      [&](const Reserve& command) {
        seen.put(command.order_id);
        throw std::runtime_error("it fails");
      },
      quick_retries(1));
  bus.start();
  const std::string packed = gzip("{\"order_id\":\"Zo\xeb\",\"quantity\":1}");
  probe.put(Reserve::topic,
            {.properties = {.content_type = "application/json; charset=ISO-8859-1", .content_encoding = "gzip"},
             .body = packed});
  EXPECT_THAT(seen.take(2), ElementsAre("Zoë", "Zoë"));
  const Envelope parked = take_parked();
  EXPECT_EQ(parked.body, packed);
  EXPECT_EQ(parked.properties.content_encoding, "gzip");

  probe.put(Reserve::topic, {.properties = {.content_encoding = "br"}, .body = R"({"order_id":"o","quantity":1})"});
  EXPECT_THAT(text_in(take_parked(), "twolane-exception-message"), HasSubstr(R"("br" is not supported)"));
}

TEST_F(Encodings, ACodecOfTheProgramsOwnGetsGzipExpandedAndAnUnknownEncodingAsItIs) {
  Mailbox<std::string> seen;
  Bus bus(options());
  bus.subscribe_event<Blob>([&](const Blob& blob) { seen.put(blob.bytes); });
  bus.start();
  probe.put(Reserve::topic, {.properties = {.content_encoding = "gzip"}, .body = gzip("\xff first")});
  probe.put(Reserve::topic, {.properties = {.content_encoding = "zstd"}, .body = "\xff second"});
  EXPECT_THAT(seen.take(2), ElementsAre("\xff first", "\xff second"));
}

TEST_F(Encodings, AnAnswerIsDecodedLikeAnyBody) {
  const std::string commands = probe.watch({Reserve::topic});
  Bus bus(options());
  const auto answer_in = [&](const char* encoding) {
    auto answer = bus.request<Reserved>(Reserve{"o"});
    const std::string id = probe.take(commands).properties.correlation_id;
    probe.put(Reserved::topic, {.properties = {.content_encoding = encoding, .correlation_id = id},
                                .body = gzip(R"({"order_id":"o"})")});
    return answer.get();
  };
  EXPECT_EQ(std::get<Reserved>(answer_in("gzip")).order_id, "o");
  EXPECT_THAT(std::get<RequestFailed>(answer_in("br")).what, HasSubstr(R"("br" is not supported)"));
}

}  // namespace twolane::test::encodings
