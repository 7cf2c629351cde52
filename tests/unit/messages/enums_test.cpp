#include <array>
#include <map>
#include <set>
#include <tuple>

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

struct Depot {
  std::map<Named, int> parcels;
  std::map<std::chrono::seconds, int> waits;
};
TWOLANE_DSHOP_JSON(Depot, parcels, waits)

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

struct InPair {
  std::pair<int, Tabled> value;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InPair, value)

struct InTuple {
  std::tuple<int, std::tuple<Tabled>> value;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InTuple, value)

struct InKeys {
  std::map<Tabled, int> value;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InKeys, value)

struct InPairs {
  std::map<int, Tabled> value;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InPairs, value)

struct InSet {
  std::set<Tabled> value;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InSet, value)

struct InArray {
  std::array<Tabled, 2> value;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(InArray, value)

class Constructed {
 public:
  Constructed() = default;
  explicit Constructed(Named status) : status_(status) {}
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Constructed, status_)

 private:
  Named status_ = Named::paid;
};

TEST(Enums, AnUnknownValueIsAnErrorInEachKindOfMemberThatNlohmannReads) {
  const auto unknown = HasSubstr(R"("refunded" is not a value of the enumeration)");
  EXPECT_THAT(error_of<InPair>(R"({"value":[1,"refunded"]})"), unknown);
  EXPECT_THAT(error_of<InTuple>(R"({"value":[1,["refunded"]]})"), unknown);
  EXPECT_THAT(error_of<InArray>(R"({"value":["paid","refunded"]})"), unknown);
  EXPECT_THAT(error_of<InKeys>(R"({"value":[["refunded",1]]})"), unknown);
  EXPECT_THAT(error_of<InSet>(R"({"value":["refunded"]})"), unknown);
}

TEST(Enums, AnUnknownValueIsAnErrorAlsoWhereAContainerSortsOrMergesIt) {
  const auto unknown = HasSubstr(R"("refunded" is not a value of the enumeration)");
  for (const std::string known : {R"("paid")", R"("declined")"}) {
    EXPECT_THAT(error_of<InSet>(R"({"value":[)" + known + R"(,"refunded"]})"), unknown);
    EXPECT_THAT(error_of<InKeys>(R"({"value":[[)" + known + R"(,1],["refunded",2]]})"), unknown);
    EXPECT_THAT(error_of<InPairs>(R"({"value":[[2,"refunded"],[1,)" + known + "]]}"), unknown);
  }
}

TEST(Enums, KnownValuesInThoseMembersAreReadInAnyOrder) {
  EXPECT_EQ(decode<InPair>(R"({"value":[1,"settled"]})").value.second, Tabled::paid);
  EXPECT_EQ(decode<InKeys>(R"({"value":[["declined",1],["settled",2]]})").value.at(Tabled::paid), 2);
  EXPECT_EQ(decode<InSet>(R"({"value":["declined","settled","paid"]})").value.size(), 2);
  EXPECT_EQ(decode<InPairs>(R"({"value":[[2,"settled"],[1,"declined"]]})").value.at(2), Tabled::paid);
}

TEST(Enums, TwolanesOwnMacroRefusesAnUnknownNameAlsoInAClassWithConstructors) {
  EXPECT_THAT(error_of<Constructed>(R"({"status_":"refunded"})"), HasSubstr(R"("refunded" is not one of)"));
}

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

TEST(Enums, AMapsKeysAreWrittenInDshopsDialectToo) {
  const Depot depot{{{Named::out_for_delivery, 1}}, {{std::chrono::seconds(90), 2}}};
  EXPECT_EQ(body_of(depot), R"({"parcels":{"outForDelivery":1},"waits":{"00:01:30":2}})");
  for (const std::string& body :
       {body_of(depot), std::string(R"({"parcels":{"out_for_delivery":1},"waits":{"PT90S":2}})")}) {
    EXPECT_EQ(decode<Depot>(body).parcels, depot.parcels);
    EXPECT_EQ(decode<Depot>(body).waits, depot.waits);
  }
  EXPECT_EQ(body_of(depot.parcels), R"({"out_for_delivery":1})");
}

}  // namespace twolane::message_tests::enums
