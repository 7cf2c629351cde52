// Which members a struct's macro reads and writes. That each struct here compiles is a part of the test.

#include <any>
#include <map>

#include "bodies.hpp"

namespace twolane::message_tests::members {

struct Defaults {
  std::string id;
  std::string warehouse = "main";
  std::optional<std::string> currency = "USD";
};
TWOLANE_JSON_WITH_DEFAULTS(Defaults, id, warehouse, currency)

struct OneDefault {
  std::string id;
  int priority = 3;
  std::any cache;
};
TWOLANE_JSON(OneDefault, id, TWOLANE_DEFAULTED(priority), TWOLANE_LEFT_OUT(cache))

class Guarded {
 public:
  int id = 0;
  int calls() const { return calls_; }

 private:
  int calls_ = 0;
};
TWOLANE_JSON(Guarded, id, TWOLANE_REST_LEFT_OUT)

struct Base {
  std::map<std::string, int> counts;
  int id = 0;
};
TWOLANE_JSON(Base, counts, id)

struct Marker {};
struct Derived : Marker, Base {
  int grid[2][2] = {};
  nlohmann::json extra;
};
TWOLANE_JSON(Derived, counts, id, grid, extra)

struct HoldsItsBase : Base {
  Base earlier;
};
TWOLANE_JSON(HoldsItsBase, counts, id, earlier)

struct Marked : Marker {
  int id = 0;
};
TWOLANE_JSON(Marked, id)

struct MarkedTwice : Marker {
  Marked inner;
};
TWOLANE_JSON(MarkedTwice, inner)

struct OnlyRenamed : Base {
  static constexpr std::string_view topic = "shop.renamed";
};

struct ByHand : Base {
  int amount = 0;
};
inline void to_json(nlohmann::json& json, const ByHand& value) {
  to_json(json, static_cast<const Base&>(value));
  json["amount"] = value.amount;
}
inline void from_json(const nlohmann::json& json, ByHand& value) {
  from_json(json, static_cast<Base&>(value));
  json.at("amount").get_to(value.amount);
}

struct Constructed {
  Constructed() = default;
  Constructed(const Constructed&) = default;
  virtual ~Constructed() = default;
  bool first = false;
  std::string text;
  bool last = false;
};
TWOLANE_JSON(Constructed, last, first, text)

struct Leaf {
  int size = 0;
};
struct Tree {
  std::vector<Tree> branches;
  std::optional<Leaf> leaf;
};
TWOLANE_JSON(Tree, branches, leaf)
TWOLANE_JSON(Leaf, size)

TEST(Members, AnAbsentMemberWithADefaultKeepsItsInitialiser) {
  const auto read = decode<Defaults>(R"({"id":"a"})");
  EXPECT_EQ(read.warehouse, "main");
  EXPECT_EQ(read.currency, "USD");
  EXPECT_EQ(decode<Defaults>(R"({"Warehouse":"east"})").warehouse, "east");
  EXPECT_EQ(error_of<Defaults>(R"({"warehouse":null})"), "field 'warehouse': expected a string, found null");
}

TEST(Members, AnEmptyOptionalDoesNotComeBackAsItsInitialiser) {
  EXPECT_EQ(decode<Defaults>(body_of(Defaults{.id = "a", .currency = {}})).currency, std::nullopt);
}

TEST(Members, OneMemberCanHaveADefaultWhileTheOthersAreRequired) {
  EXPECT_EQ(decode<OneDefault>(R"({"id":"a"})").priority, 3);
  EXPECT_EQ(error_of<OneDefault>(R"({"priority":1})"), "field 'id': missing");
}

TEST(Members, AMemberThatIsLeftOutIsNeitherWrittenNorRead) {
  EXPECT_EQ(body_of(OneDefault{"a", 1, 7}), R"({"id":"a","priority":1})");
  EXPECT_FALSE(decode<OneDefault>(R"({"id":"a","cache":7})").cache.has_value());
  EXPECT_EQ(decode<Guarded>(R"({"id":1,"calls_":7})").calls(), 0);
}

TEST(Members, ADerivedStructIsSentWhole) {
  const std::string body = R"({"counts":{},"extra":[null],"grid":[[1,2],[3,4]],"id":1})";
  EXPECT_EQ(body_of(decode<Derived>(body)), body);
  EXPECT_EQ(body_of(decode<OnlyRenamed>(body)), R"({"counts":{},"id":1})");
  EXPECT_EQ(body_of(decode<ByHand>(R"({"counts":{},"id":1,"amount":5})")), R"({"amount":5,"counts":{},"id":1})");
}

TEST(Members, AStructMayHoldItselfAndOneWhoseMacroComesLater) {
  const std::string body = R"({"branches":[{"branches":[],"leaf":{"size":1}}]})";
  EXPECT_EQ(body_of(decode<Tree>(body)), body);
}

}  // namespace twolane::message_tests::members
