#include <rapidcheck.h>

#include <map>
#include <unordered_map>

#include "bodies.hpp"

namespace twolane::message_tests::types {

using namespace std::chrono_literals;
namespace chrono = std::chrono;

/// A type from a program that wrote its own serializer for it.
using Stamp = chrono::sys_time<chrono::duration<std::int64_t, std::centi>>;

}  // namespace twolane::message_tests::types

template <>
struct nlohmann::adl_serializer<twolane::message_tests::types::Stamp> {
  using Stamp = twolane::message_tests::types::Stamp;
  static void to_json(json& out, const Stamp& stamp) { out = stamp.time_since_epoch().count(); }
  static void from_json(const json& in, Stamp& stamp) { stamp = Stamp(Stamp::duration(in.get<std::int64_t>())); }
};

namespace twolane::message_tests::types {

using Instant = chrono::sys_time<chrono::nanoseconds>;
constexpr auto evening = chrono::sys_days(2026y / 12 / 31) + 22h + 15min + 7s;

struct Uuid {
  std::string text;
  auto operator<=>(const Uuid&) const = default;
};
inline void to_json(nlohmann::json& json, const Uuid& id) { json = id.text; }
inline void from_json(const nlohmann::json& json, Uuid& id) { json.get_to(id.text); }

enum class Colour { red, dark_blue };
TWOLANE_ENUM(Colour, red, dark_blue)
enum class Plain { first, second };

struct Basket {
  std::map<Uuid, int> products;
  chrono::nanoseconds hold_for;
};
TWOLANE_DSHOP_JSON(Basket, products, hold_for)

struct Card {
  static constexpr std::string_view tag = "card";
  std::string number;
};
TWOLANE_JSON(Card, number)

struct BankTransfer {
  std::string tag;
};
TWOLANE_JSON(BankTransfer, tag)

struct Voucher {
  static constexpr std::string_view tag_member = "$type";
  std::string type;
};
TWOLANE_JSON(Voucher, type)

struct Typed {
  std::string type;
};
TWOLANE_JSON(Typed, type)

struct Checkout {
  std::variant<Card, BankTransfer> method;
};
TWOLANE_JSON(Checkout, method)

TEST(Times, AnInstantIsReadAsOtherProducersWriteIt) {
  const std::pair<const char*, Instant> cases[] = {
      {"2026-12-31T22:15:07Z", evening},
      {"2026-12-31T22:15Z", evening - 7s},
      {"2026-12-31T23:15:07+01:00[Europe/Paris]", evening},
      {"2026-12-31t22:15:07z", evening},
      {"2027-01-01T03:45:07+05:30", evening},
      {"2026-12-31T14:15:07.000-0800", evening},
      {"2026-12-31 23:15:07.5+01", evening + 500ms},
      {"2026-12-31T22:15:07.1234567+00:00", evening + 123456700ns},
      {"2026-12-31T22:15:07.1234567891234567891234Z", evening + 123456789ns},
      {"1969-12-31T23:59:59.25Z", Instant(-750ms)},
      {"2016-12-31T23:59:60Z", chrono::sys_days(2017y / 1 / 1)},
  };
  for (const auto& [text, instant] : cases) {
    EXPECT_EQ(decode<Instant>(in_quotes(text)), instant) << text;
  }
  EXPECT_EQ(decode<chrono::sys_seconds>(R"("2026-12-31T22:15:07.9999999Z")"), evening);
  EXPECT_EQ(decode<chrono::sys_seconds>(R"("0001-01-01T00:00:00Z")"), chrono::sys_days(1y / 1 / 1));
}

TEST(Times, WhatIsNotOneInstantIsAnError) {
  for (const char* text : {"", "2026-12-31", "2026-02-30T00:00:00Z", "2026-12-31T24:00:00Z", "2026-12-31T22Z",
                           "2026-12-31T22:15:07.Z", "2026-12-31T22:15:07+1", "2026-12-31T22:15:07Z ", "31/12/2026"}) {
    EXPECT_THAT(error_of<Instant>(in_quotes(text)), HasSubstr("is not a time such as")) << text;
  }
  EXPECT_THAT(error_of<Instant>("1798755307"), HasSubstr("is not a time such as"));
  EXPECT_THAT(error_of<Instant>(R"("2026-12-31T22:15:07")"), HasSubstr("time zone is not known"));
  EXPECT_THAT(error_of<Instant>(R"("9999-12-31T23:59:59Z")"), HasSubstr("outside the range"));
}

TEST(Times, AnInstantIsWrittenInUtcAndADayAsADate) {
  EXPECT_EQ(body_of(evening), R"("2026-12-31T22:15:07Z")");
  EXPECT_EQ(body_of(Instant(evening + 120ms)), R"("2026-12-31T22:15:07.120Z")");
  EXPECT_EQ(body_of(chrono::sys_days(2026y / 12 / 31)), R"("2026-12-31")");
  EXPECT_EQ(body_of(decode<chrono::year_month_day>(R"("0987-01-02")")), R"("0987-01-02")");
  EXPECT_THROW(body_of(2026y / 2 / 30), CodecError);
  EXPECT_THROW(body_of(chrono::sys_seconds::max()), CodecError);
}

TEST(Times, ADurationIsReadAsIso8601OrAsATimeSpan) {
  const std::pair<const char*, chrono::milliseconds> cases[] = {
      {"PT1.5S", 1500ms},   {"P1DT2H3M", 26h + 3min},     {"P2W", 336h},
      {"PT-1.5S", -1500ms}, {"PT-1H-30M", -90min},        {"P0Y0M1DT2H0M0S", 26h},
      {"-PT0.25S", -250ms}, {"00:00:01.5000000", 1500ms}, {"-1.02:03:04", -(26h + 3min + 4s)}};
  for (const auto& [text, duration] : cases) {
    EXPECT_EQ(decode<chrono::milliseconds>(in_quotes(text)), duration) << text;
  }
  for (const char* json : {"1500", R"("1500")", R"("P")", R"("PT")", R"("P1M")", R"("P1DT")", R"("PT1S1M")",
                           R"("PT1.5H")", R"("1:30")", R"("PT0.0001S")", R"("PT99999999999999999999S")"}) {
    EXPECT_THROW(decode<chrono::milliseconds>(json), CodecError) << json;
  }
  EXPECT_THROW(decode<chrono::minutes>(R"("PT90S")"), CodecError);
  EXPECT_THROW(decode<chrono::duration<unsigned>>(R"("-PT1S")"), CodecError);
}

TEST(Times, ADurationIsWrittenWithItsUnit) {
  EXPECT_EQ(body_of(15min), R"("PT900S")");
  EXPECT_EQ(body_of(decode<chrono::duration<double>>(R"("-PT1.5S")")), R"("-PT1.500S")");
  EXPECT_EQ(body_of(Basket{{}, 26h + 1500ms}), R"({"holdFor":"1.02:00:01.5000000","products":{}})");
}

TEST(Times, AnyInstantAndDurationSurviveTheRoundTrip) {
  const auto survives = [](std::int64_t count) {
    const chrono::nanoseconds duration(count);
    return decode<Instant>(body_of(Instant(duration))) == Instant(duration) &&
           decode<chrono::nanoseconds>(body_of(duration)) == duration;
  };
  EXPECT_TRUE(survives(INT64_MIN) && survives(INT64_MAX));
  EXPECT_TRUE(rc::check(survives));
}

TEST(Times, AProgramsOwnSerializerStillWins) { EXPECT_EQ(body_of(decode<Stamp>("150")), "150"); }

TEST(Decimals, EveryDigitIsKept) {
  for (const char* text : {"1234567890123456.78", "19.90", "-0.001", "0", "79228162514264337593543950335"}) {
    EXPECT_EQ(body_of(decode<Decimal>(text)), text);
    EXPECT_EQ(decode<Decimal>(in_quotes(text)).text(), text);
    EXPECT_EQ(nlohmann::json(Decimal(text)).get<Decimal>(), Decimal(text));
  }
  EXPECT_EQ(decode<Decimal>("1.50E+3").text(), "1500");
  EXPECT_EQ(decode<Decimal>("15e-4").text(), "0.0015");
  EXPECT_EQ(decode<long double>("1234567890123456.78"), 1234567890123456.78L);
  EXPECT_EQ(body_of(1234567890123456.78L), "1234567890123456.78");
}

TEST(Decimals, WhatIsNotExactIsAnError) {
  for (const char* json :
       {R"("1,50")", R"("")", R"("1.")", R"("1e")", R"(" 1")", "null", "1e101", R"("1e-99999999999")"}) {
    EXPECT_THROW(decode<Decimal>(json), CodecError) << json;
  }
  EXPECT_THAT([] { nlohmann::json::parse("1234567890123456.78").get<Decimal>(); },
              ThrowsMessage<CodecError>(HasSubstr("may have lost digits")));
  EXPECT_THROW(Decimal("1.005").units(2), CodecError);
  EXPECT_THROW(Decimal("1e19").units(0), CodecError);
}

struct Priced {
  Decimal price;
  double weight = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Priced, price, weight)

TEST(Decimals, NoDigitIsLostInSilenceInATypeThatNlohmannReads) {
  EXPECT_EQ(decode<Priced>(R"({"price":19.90,"weight":0.30000000000000004})").price, Decimal("19.9"));
  for (const std::string price : {"1.000000000000000001", "100000000000000.001", "1234567890123456.78"}) {
    EXPECT_THAT(error_of<Priced>(R"({"weight":1,"price":)" + price + "}"), HasSubstr("may have lost digits"));
  }
}

TEST(Decimals, TheyConvertAndCompareByValue) {
  EXPECT_EQ(Decimal(-5, 2).text(), "-0.05");
  EXPECT_EQ(Decimal("19.9"), Decimal("19.900"));
  EXPECT_EQ(Decimal("19.9").to_double(), 19.9);
  EXPECT_TRUE(rc::check([](std::int32_t left, std::int64_t right) {
    RC_ASSERT(Decimal(left, 1).units(3) == std::int64_t{left} * 100);
    RC_ASSERT((Decimal(left, 1) < Decimal(right, 3)) == (std::int64_t{left} * 100 < right));
  }));
}

TEST(Variants, TheTagComesFirstAndIsFoundAnywhere) {
  EXPECT_EQ(body_of(Checkout{Card{"4"}}), R"({"method":{"type":"card","number":"4"}})");
  EXPECT_EQ(body_of(Checkout{BankTransfer{"x"}}), R"({"method":{"type":"BankTransfer","tag":"x"}})");
  EXPECT_EQ(std::get<BankTransfer>(decode<Checkout>(R"({"method":{"tag":"x","Type":"bank_transfer"}})").method).tag,
            "x");
}

TEST(Variants, AnUnknownOrAbsentTagIsAnError) {
  EXPECT_EQ(error_of<Checkout>(R"({"method":{"type":"cash"}})"),
            R"(field 'method.type': "cash" is not one of card, BankTransfer)");
  EXPECT_EQ(error_of<Checkout>(R"({"method":{"number":"4"}})"), "field 'method.type': missing");
  EXPECT_EQ(error_of<Checkout>(R"({"method":{"type":"card"}})"), "field 'method.number': missing");
  EXPECT_EQ(error_of<Checkout>(R"({"method":null})"), "field 'method': expected an object, found null");
}

TEST(Variants, TheTagsMemberCanBeNamedAndNothingIsNull) {
  const std::string body = R"([null,{"$type":"Voucher","type":"gift"},{"$type":"card","number":"4"}])";
  EXPECT_EQ(body_of(decode<std::vector<std::variant<Card, Voucher, std::monostate>>>(body)), body);
  EXPECT_THAT([] { body_of(std::variant<Typed>()); }, ThrowsMessage<CodecError>(HasSubstr("tag_member")));
}

TEST(Bytes, TheyAreWrittenAsBase64AndReadInEitherForm) {
  const std::vector bytes{std::byte{1}, std::byte{255}, std::byte{254}, std::byte{0}};
  EXPECT_EQ(body_of(bytes), R"("Af/+AA==")");
  for (const char* json :
       {R"("Af/+AA==")", R"("Af\/\u002BAA==")", R"("Af_-AA")", R"("Af/+\r\nAA==\n")", "[1,255,254,0]"}) {
    EXPECT_EQ(decode<std::vector<std::byte>>(json), bytes) << json;
    EXPECT_EQ(body_of(decode<std::vector<std::uint8_t>>(json)), "[1,255,254,0]") << json;
  }
  for (const char* json : {R"("A")", R"("AA=A")", R"("AA=")", R"("====")", R"("A A=")", "[256]", "1"}) {
    EXPECT_THROW(decode<std::vector<std::byte>>(json), CodecError) << json;
  }
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& any) {
    RC_ASSERT(decode<std::vector<std::uint8_t>>(body_of(decode<std::vector<std::byte>>(body_of(any)))) == any);
  }));
}

template <class Map>
void expect_object_and_pairs(const std::string& object, const std::string& pairs) {
  EXPECT_EQ(body_of(decode<Map>(object)), object);
  EXPECT_EQ(body_of(decode<Map>(pairs)), object);
}

TEST(Maps, TheyAreObjectsAndThePairsOfTheFirstReleaseAreStillRead) {
  expect_object_and_pairs<std::map<int, int>>(R"({"-1":2,"7":3})", "[[-1,2],[7,3]]");
  expect_object_and_pairs<std::unordered_map<std::uint64_t, int>>(R"({"18446744073709551615":2})",
                                                                  "[[18446744073709551615,2]]");
  expect_object_and_pairs<std::map<Colour, int>>(R"({"dark_blue":2})", R"([["DarkBlue",2]])");
  expect_object_and_pairs<std::map<Plain, int>>(R"({"1":2})", "[[1,2]]");
  expect_object_and_pairs<std::map<Uuid, int>>(R"({"123":2})", R"([["123",2]])");
  expect_object_and_pairs<std::map<int, int>>("{}", "[]");
  EXPECT_EQ(decode<Basket>(R"({"products":{"$id":"2","6f9619ff":3}})").products.at({"6f9619ff"}), 3);
}

TEST(Maps, KeysThatAnObjectCannotHoldStayInPairs) {
  EXPECT_EQ(body_of(std::map<double, int>{{1.5, 2}}), "[[1.5,2]]");
  const std::string repeated = R"([["a",1],["a",2]])";
  EXPECT_EQ(body_of(decode<std::multimap<std::string, int>>(repeated)), repeated);
}

TEST(Maps, TheLastOfTwoEqualKeysWins) {
  EXPECT_EQ(body_of(decode<std::map<std::string, int>>(R"({"a":1,"a":2})")), R"({"a":2})");
}

TEST(Maps, ABadKeyIsAnErrorAndNoEntryIsLost) {
  using Counts = std::map<std::int8_t, int>;
  EXPECT_EQ(error_of<Counts>(R"({"1x":1})"), R"(field '1x': "1x" is not a whole number)");
  EXPECT_THAT(error_of<Counts>("[[1,2],[1,3]]"), HasSubstr("the same key"));
  EXPECT_THAT(error_of<Counts>(R"({"128":1})"), HasSubstr("does not fit"));
  EXPECT_THAT(error_of<Counts>(R"({"1":1,"01":2})"), HasSubstr("another key has the same value"));
}

}  // namespace twolane::message_tests::types
