#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <array>
#include <cmath>
#include <map>
#include <set>

#include "bodies.hpp"

namespace twolane::message_tests {

struct Line {
  std::string product_id;
  int quantity = 0;
  bool operator==(const Line&) const = default;
};
TWOLANE_JSON(Line, product_id, quantity)

struct Order {
  static constexpr std::string_view topic = "shop.order";
  std::string order_id;
  std::vector<Line> lines;
  std::optional<std::string> reason;
  bool operator==(const Order&) const = default;
};
TWOLANE_JSON(Order, order_id, lines, reason)

struct DshopOrder {
  static constexpr std::string_view topic = "shop.order";
  std::string customer_id;
  int quantity = 5;
  std::map<std::string, int> stock_levels;
};
TWOLANE_DSHOP_JSON(DshopOrder, customer_id, quantity, stock_levels)

/// Written as text by conversions of its own, and with no default constructor.
struct Money {
  explicit Money(int amount) : cents(amount) {}
  int cents;
};

struct Payment {
  static constexpr std::string_view topic = "shop.payment";
  Decimal amount;
};
TWOLANE_JSON(Payment, amount)

enum class Size : std::uint8_t { small, large };

}  // namespace twolane::message_tests

template <>
struct nlohmann::adl_serializer<twolane::message_tests::Money> {
  static twolane::message_tests::Money from_json(const json& text) {
    return twolane::message_tests::Money(std::stoi(text.get<std::string>()));
  }
  static void to_json(json& text, const twolane::message_tests::Money& money) { text = std::to_string(money.cents); }
};

namespace twolane::message_tests {
namespace {

TEST(Json, BodiesAsOtherProducersWriteThemDecodeAlike) {
  const Order expected{"Zoë", {{"p", 2}}, {}};
  for (const char* body : {
           R"({"order_id":"Zoë","lines":[{"product_id":"p","quantity":2}]})",
           R"({"orderId":"Zo\u00eb","lines":[{"productId":"p","quantity":2.0}],"reason":null})",
           R"({"$id":"1","OrderId":"Zoë","Lines":[{"ProductID":"p","Quantity":2e0}],"extra":{"a":[]}})",
           "\xEF\xBB\xBF {\r\n\t\"ORDER_ID\": \"Zoë\", \"lines\": [{\"quantity\": 2, \"product_id\": \"p\"}]}\r\n",
       }) {
    EXPECT_EQ(decode<Order>(body), expected) << body;
  }
}

TEST(Json, AnErrorNamesTheFieldByItsPath) {
  EXPECT_EQ(error_of<Order>(R"({"order_id":"o","lines":[{"product_id":"p","quantity":1},{"product_id":7}]})"),
            "field 'lines[1].product_id': expected a string, found a number");
  EXPECT_EQ(error_of<Order>(R"({"order_id":null})"), "field 'order_id': expected a string, found null");
  EXPECT_EQ(error_of<Order>(R"({"order_id":"o"})"), "field 'lines': missing");
  EXPECT_EQ(error_of<Order>("[]"), "expected an object, found an array");
  EXPECT_THAT(error_of<Order>(R"({"order_id":})"), HasSubstr("not JSON at byte 13"));
}

TEST(Json, TwoSpellingsWithDifferentValuesAreAmbiguous) {
  EXPECT_THAT(error_of<Line>(R"({"productId":"a","ProductId":"b","quantity":1})"), HasSubstr("given twice"));
}

TEST(Json, ANumberThatDoesNotFitIsAnErrorWhereverItStands) {
  EXPECT_THROW(decode<int>("4294967297"), CodecError);
  EXPECT_THROW(decode<int>("1.9"), CodecError);
  EXPECT_THROW(decode<int>("true"), CodecError);
  EXPECT_THROW(decode<int>("\"1\""), CodecError);
  EXPECT_THROW(decode<unsigned>("-1"), CodecError);
  EXPECT_THROW(decode<std::int64_t>("9223372036854775808"), CodecError);
  EXPECT_THROW(decode<std::uint64_t>("18446744073709551616"), CodecError);
  EXPECT_THROW(decode<std::int64_t>("9007199254740993.0"), CodecError);
  EXPECT_THROW(decode<float>("1e39"), CodecError);
  EXPECT_THROW(decode<bool>("1"), CodecError);
  EXPECT_THROW(decode<Size>("257"), CodecError);
  EXPECT_THROW(decode<std::optional<std::set<short>>>("[70000]"), CodecError);
  EXPECT_THROW((decode<std::map<std::string, int>>(R"({"a":1.5})")), CodecError);
  EXPECT_THROW((decode<std::map<int, int>>("[[1.5,1]]")), CodecError);
  EXPECT_THROW((decode<std::array<int, 2>>("[1,2,3]")), CodecError);
  EXPECT_THROW((decode<std::tuple<int, std::int8_t>>("[1,128]")), CodecError);

  EXPECT_EQ(decode<int>("-2147483648"), std::numeric_limits<int>::min());
  EXPECT_EQ(decode<std::uint64_t>("18446744073709551615"), std::numeric_limits<std::uint64_t>::max());
  EXPECT_EQ(decode<double>("3"), 3.0);
  EXPECT_EQ(decode<double>("0.1234567890123456789012345"), 0.1234567890123456789012345);
  EXPECT_EQ(decode<Size>("1"), Size::large);
}

TEST(Json, ATypeWithConversionsOfItsOwnKeepsThem) {
  EXPECT_EQ(decode<std::vector<Money>>(R"(["199"])").at(0).cents, 199);
  EXPECT_EQ(decode<nlohmann::json>(R"({"any":[1]})").dump(), R"({"any":[1]})");
}

TEST(Json, NanIsNotWrittenAsNull) {
  const std::map<std::string, std::vector<double>> prices{{"prices", {1.0, std::nan("")}}};
  EXPECT_THAT([&] { body_of(prices); }, ThrowsMessage<CodecError>(HasSubstr("field 'prices[1]'")));
}

TEST(Json, DepthIsLimitedAndBracketsInTextDoNotCount) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_NO_THROW(detail::parse_body(nested(max_json_depth)));
  EXPECT_THROW(detail::parse_body(nested(max_json_depth + 1)), CodecError);
  EXPECT_NO_THROW(detail::parse_body(R"("\")" + std::string(1000, '[') + '"'));
}

TEST(Json, TheDshopDialectWritesCamelCaseAndReadsAnAbsentMemberAsZero) {
  EXPECT_EQ(body_of(DshopOrder{"c", 1, {{"a_b", 2}}}), R"({"customerId":"c","quantity":1,"stockLevels":{"a_b":2}})");
  const auto order = decode<DshopOrder>(R"({"$id":"1","stockLevels":{"$id":"2","p":3}})");
  EXPECT_EQ(order.quantity, 0);
  EXPECT_THAT(order.stock_levels, ElementsAre(std::pair<const std::string, int>{"p", 3}));
  EXPECT_THAT(error_of<DshopOrder>(R"({"stockLevels":{"$ref":"2"}})"), HasSubstr("$ref"));
}

TEST(Json, AGenericRejectionIsFlatAndKeepsAMessagesOwnReason) {
  EXPECT_EQ(Rejected<Order>::topic, "shop.order_rejected");
  EXPECT_EQ(body_of(Rejected<Order>{{"o", {}, {}}, "no", "No.", "shop"}),
            R"({"code":"no","lines":[],"order_id":"o","reason":"No.","service":"shop"})");
  for (const std::optional<std::string>& own : {std::optional<std::string>("changed my mind"), {}}) {
    const auto read = decode<Rejected<Order>>(body_of(Rejected<Order>{{"o", {}, own}, "no", "No.", "shop"}));
    EXPECT_EQ(read.reason, "No.");
    EXPECT_EQ(read.message.reason, own);
  }
}

TEST(Json, AGenericRejectionKeepsEveryDigitAndAMessageThatIsNoObject) {
  const std::string body = body_of(Rejected<Payment>{{Decimal("1234567890123456.70")}, "no", "No.", "shop"});
  EXPECT_EQ(body, R"({"amount":1234567890123456.70,"code":"no","reason":"No.","service":"shop"})");
  EXPECT_EQ(decode<Rejected<Payment>>(body).message.amount.text(), "1234567890123456.70");

  const std::string wrapped = body_of(Rejected<Money>{Money(5), "no", "No.", "shop"});
  EXPECT_EQ(wrapped, R"({"code":"no","reason":"No.","service":"shop","twolane_message":"5"})");
  EXPECT_EQ(decode<Rejected<Money>>(wrapped).message.cents, 5);
}

TEST(Json, TextThatIsNotUtf8IsRefusedExceptInARejection) {
  const Order order{"caf\xe9", {}, {}};
  EXPECT_THAT([&] { detail::encode(order, detail::MessageKind::event); },
              ThrowsMessage<CodecError>(HasSubstr("field 'order_id': the text is not UTF-8")));
  EXPECT_EQ(decode<Order>(detail::encode(order, detail::MessageKind::rejection).body).order_id, "caf\uFFFD");
}

TEST(Json, UsersCanStillConvertToAndFromNlohmannsTree) {
  const Order order{"caf\xe9", {{"p", 2}}, "why"};
  const nlohmann::json tree = order;
  EXPECT_EQ(tree["lines"].dump(), R"([{"product_id":"p","quantity":2}])");
  EXPECT_EQ(tree.get<Order>(), order);
  EXPECT_THROW(nlohmann::json::parse(R"({"productId":"p","quantity":1.5})").get<Line>(), CodecError);

  const nlohmann::json rejected = Rejected<Order>{order, "no", "No.", "shop"};
  EXPECT_EQ(rejected["twolane_shadowed"]["reason"], "why");
  EXPECT_EQ(rejected.get<Rejected<Order>>().message, order);
  EXPECT_EQ(nlohmann::json(Faulted<Order>{"c", "r", "s"}).get<Faulted<Order>>().service, "s");
}

TEST(Json, AFaultInTheTextNamesItsByte) {
  using namespace std::string_literals;
  const std::pair<std::string, const char*> cases[] = {
      {"{}\0{}"s, "at byte 3: a NUL byte"},
      {"{}\0"s, "at byte 3: a NUL byte"},
      {"{} {}", "at byte 4: unexpected '{'"},
      {"{},{}", "at byte 4: a second value"},
      {"{}] ,[{}", "at byte 3: unexpected ']'"},
      {"{a}", "at byte 2: unexpected 'a'"},
      {"\xEF\xBB\xBF{a}", "at byte 5: unexpected 'a'"},
      {R"({"x":[1,2)", "at byte 10: the text ends too soon"},
      {" ", "at byte 2: the text ends too soon"},
      {R"({"x":"a)", "at byte 8: a string is not closed"},
      {R"({"x":"\q"})", "at byte 6: a string has a bad escape"},
      {R"({"x":01})", "at byte 6: a number is malformed"},
      {R"({"x":[tru]})", "at byte 7: unexpected 't'"},
      {"{\"x\":\"a\nb\"}", "at byte 8: a control character"},
      {"{\"x\":\"é\xe9\"}", "at byte 9: the text is not UTF-8"},
  };
  for (const auto& [body, error] : cases) {
    EXPECT_THAT(error_of<Line>(body), HasSubstr(error)) << body;
  }
}

TEST(Json, AnyMessageSurvivesTheRoundTrip) {
  EXPECT_TRUE(rc::check([](const std::vector<int>& quantities, bool has_reason) {
    const auto text = rc::gen::container<std::string>(rc::gen::inRange<char>(0, 127));
    Order order{*text, {}, has_reason ? std::optional(*text) : std::nullopt};
    for (const int quantity : quantities) {
      order.lines.push_back({*text, quantity});
    }
    RC_ASSERT(decode<Order>(body_of(order)) == order);
  }));
}

}  // namespace
}  // namespace twolane::message_tests
