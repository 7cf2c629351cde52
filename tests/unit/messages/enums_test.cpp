#include <map>
#include <set>

#include "bodies.hpp"

namespace twolane::message_tests::enums {

enum class Tabled { paid, declined, unlisted };
NLOHMANN_JSON_SERIALIZE_ENUM(Tabled,
                             {{Tabled::paid, "paid"}, {Tabled::paid, "settled"}, {Tabled::declined, "declined"}})

enum class NullFirst { paid, invalid };
NLOHMANN_JSON_SERIALIZE_ENUM(NullFirst, {{NullFirst::invalid, nullptr}, {NullFirst::paid, "paid"}})

enum class UnknownFirst { unknown, paid };
NLOHMANN_JSON_SERIALIZE_ENUM(UnknownFirst, {{UnknownFirst::unknown, "Unknown"}, {UnknownFirst::paid, "paid"}})

enum class ByHand { standard, express };
inline void to_json(nlohmann::json& json, ByHand value) { json = value == ByHand::express ? "express" : "standard"; }
template <class Json>
void from_json(const Json& json, ByHand& value) {
  value = json == "express" ? ByHand::express : ByHand::standard;
}

enum class Named { paid = 5, out_for_delivery, unlisted };
TWOLANE_ENUM(Named, paid, out_for_delivery)

enum Open : std::uint8_t { later, known };
TWOLANE_ENUM_WITH_FALLBACK(Open, later, known)

struct Payment {
  Tabled status;
};
TWOLANE_JSON(Payment, status)

struct Parcel {
  Named status;
};
TWOLANE_DSHOP_JSON(Parcel, status)

struct Charge {
  std::string note;
  Tabled status = {};
  NullFirst lenient = {};
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Charge, note, status, lenient)

struct Ledger {
  nlohmann::json extra;
  std::set<std::string> tags;
  std::optional<int> unread;
  std::map<std::string, std::vector<Charge>> charges;
  std::vector<Ledger> parts;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Ledger, extra, tags, charges, parts)

struct Books {
  Ledger ledger;
};
TWOLANE_JSON(Books, ledger)

TEST(Enums, AnUnknownValueIsAnErrorAlsoInATypeThatNlohmannReads) {
  for (const std::string value : {R"("refunded")", R"("")", "1", "null"}) {
    EXPECT_EQ(error_of<Books>(R"({"ledger":{"charges":{"may":[{},{"status":)" + value + "}]}}}"),
              "field 'ledger.charges.may[1].status': " + value + " is not a value of the enumeration");
  }
}

TEST(Enums, WhatSuchATypeReadsRightlyIsNoError) {
  const auto ledger = decode<Ledger>(R"({"tags":["x","paid"], "parts":[{}], "charges":{"may":[
      {"status":"settled","note":"paid","lenient":"refunded"}, {"status":"declined"}, {}]}})");
  EXPECT_THAT(ledger.charges.at("may"),
              ElementsAre(Field(&Charge::lenient, NullFirst::invalid), Field(&Charge::status, Tabled::declined),
                          Field(&Charge::status, Tabled::paid)));
}

TEST(Enums, AValueThatNlohmannsTableLacksIsAnErrorThatNamesTheFieldAndTheValue) {
  for (const std::string value : {R"("refunded")", R"("")", "1", "null", "true"}) {
    EXPECT_EQ(error_of<Payment>(R"({"status":)" + value + "}"),
              "field 'status': " + value + " is not a value of the enumeration");
  }
  EXPECT_THROW(decode<std::vector<Tabled>>(R"([{"x":1}])"), CodecError);
  EXPECT_THAT([] { body_of(Payment{Tabled::unlisted}); }, ThrowsMessage<CodecError>(HasSubstr("field 'status'")));
}

TEST(Enums, EveryEntryOfNlohmannsTableIsRead) {
  EXPECT_THAT(decode<std::vector<Tabled>>(R"(["paid","settled","declined"])"),
              ElementsAre(Tabled::paid, Tabled::paid, Tabled::declined));
  EXPECT_EQ(body_of(std::vector{Tabled::paid, Tabled::declined}), R"(["paid","declined"])");
}

TEST(Enums, ACatchAllThatWasMeantIsKept) {
  EXPECT_EQ(decode<NullFirst>(R"("refunded")"), NullFirst::invalid);
  EXPECT_EQ(decode<UnknownFirst>(R"("refunded")"), UnknownFirst::unknown);
  EXPECT_EQ(decode<ByHand>(R"("overnight")"), ByHand::standard);
  EXPECT_EQ(decode<Open>(R"("overnight")"), later);
  EXPECT_EQ(decode<Open>(R"("Known")"), known);
  EXPECT_THROW(decode<Open>("1"), CodecError);
}

TEST(Enums, NamesAreReadInAnySpellingAndNothingElseIs) {
  for (const char* name : {"out_for_delivery", "OUT_FOR_DELIVERY", "OutForDelivery", "outForDelivery"}) {
    EXPECT_EQ(decode<Named>(in_quotes(name)), Named::out_for_delivery);
  }
  for (const std::string value : {R"("unlisted")", R"("")", "5", "0", "null"}) {
    EXPECT_EQ(error_of<Parcel>(R"({"status":)" + value + "}"),
              "field 'status': " + value + " is not one of paid, out_for_delivery");
  }
}

TEST(Enums, NamesAreWrittenAsListedOrInCamelCaseForDshop) {
  EXPECT_EQ(body_of(Named::out_for_delivery), R"("out_for_delivery")");
  EXPECT_EQ(body_of(Parcel{Named::out_for_delivery}), R"({"status":"outForDelivery"})");
  EXPECT_THROW(body_of(Named::unlisted), CodecError);
  EXPECT_EQ(nlohmann::json(Named::paid), "paid");
  EXPECT_EQ(nlohmann::json("PAID").get<Named>(), Named::paid);
}

}  // namespace twolane::message_tests::enums
