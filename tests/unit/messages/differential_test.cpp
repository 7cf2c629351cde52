// Seeded bodies, whole and damaged, read by the codec and by nlohmann.

#include <bit>
#include <random>

#include "bodies.hpp"
#include "reference.hpp"

namespace twolane::message_tests::differential {

using namespace std::string_view_literals;

class Bodies {
 public:
  std::string next() {
    std::string body = object({{pick({"cart_id", "cartId", "CART_ID", "cart\\u005fid"}),
                                mostly(pick({"7", "2.0e1", "18446744073709551615"}))},
                               {"express", mostly(pick({"true", "false"}))},
                               {pick({"items", "Items"}), mostly(list('[', ']', [&] { return item(); }))}});
    if (one_in(20)) body = any(0);
    if (one_in(20)) body.insert(0, "\xEF\xBB\xBF");
    while (one_in(3)) {
      damage(body);
    }
    return body;
  }

  std::string text() {
    std::string text;
    while (!one_in(8)) {
      text +=
          pick({"a", "plain text", "é", "€", "😀", "\"", "\\", "/", "\n", "\x1f", "\x7f", "\0"sv, "[", "}", ":", ","});
    }
    return text;
  }

  double finite() {
    const auto number = one_in(2) ? std::bit_cast<double>(random_()) : static_cast<double>(random_() % 1000000) / 100;
    return std::isfinite(number) ? number : 0;
  }

 private:
  bool one_in(unsigned count) { return random_() % count == 0; }
  std::string pick(std::initializer_list<std::string_view> choices) {
    return std::string(choices.begin()[random_() % choices.size()]);
  }
  std::string space() { return one_in(4) ? pick({" ", "\r\n", "\t "}) : ""; }
  std::string string() { return nlohmann::json(text()).dump(-1, ' ', one_in(2)); }
  std::string mostly(const std::string& usual) { return one_in(12) ? any(0) : usual; }

  std::string number() {
    if (one_in(3)) return nlohmann::json(finite()).dump();
    return pick({"0",
                 "-0",
                 "-0.0",
                 "3",
                 "-1",
                 "32767",
                 "32768",
                 "-32769",
                 "1.9",
                 "2.0",
                 "1E2",
                 "1e-400",
                 "1e400",
                 "134217727",
                 "134217728",
                 "-134217728",
                 "-134217729",
                 "9007199254740993.0",
                 "9223372036854775808",
                 "-9223372036854775808",
                 "-9223372036854775809",
                 "18446744073709551616",
                 "123456789012345678901234567890",
                 "0.1234567890123456789012345"});
  }

  template <class Make>
  std::string list(char open, char close, const Make& make) {
    std::string text(1, open);
    while (!one_in(3)) {
      text += (text.size() > 1 ? "," : "") + space();
      text += make();
    }
    return text + space() + close;
  }

  std::string any(int depth) {
    switch (random_() % (depth < 2 ? 7 : 4)) {
      case 0:
        return pick({"null", "true", "false", R"("\ud800")", R"("\udc00")", R"("\ud83d\ude00")", R"("\ud83d\u0041")"});
      case 1:
        return string();
      case 4:
        return list('[', ']', [&] { return any(depth + 1); });
      case 5:
        return list('{', '}', [&] { return string().append(":").append(any(depth + 1)); });
      case 6: {
        const std::size_t levels = one_in(4) ? max_json_depth - 3 + random_() % 5 : 1;
        return std::string(levels, '[') + std::string(levels, ']');
      }
      default:
        return number();
    }
  }

  std::string item() {
    return object({{pick({"product_id", "productId", "ProductID"}), mostly(string())},
                   {"quantity", mostly(pick({"1", "-32768", "5e0"}))},
                   {pick({"price", "Price", "other"}), mostly(number())}});
  }

  std::string object(std::vector<std::pair<std::string, std::string>> members) {
    if (one_in(3)) members.emplace_back("ignored", any(0));
    if (one_in(5))
      members.emplace_back(pick({"cartId", "CartId", "cart_id", "PRODUCT_ID", "price", "PRICE"}),
                           pick({"7", "7.0", R"("")"}));
    if (one_in(20)) members.erase(members.begin());
    std::swap(members.front(), members[random_() % members.size()]);
    std::string text;
    for (const auto& [name, value] : members) {
      text.append(text.empty() ? "{" : ",").append(space()).append(in_quotes(name)).append(space()).append(":");
      text.append(space()).append(value).append(space());
    }
    return text + '}';
  }

  void damage(std::string& body) {
    const std::size_t at = random_() % (body.size() + 1);
    const std::size_t removed = one_in(20) ? body.size() : random_() % 2;
    body.replace(at, removed, pick({"",  "\0"sv, "\"", "\\", ",", ":",  "[",  "]",    "{",    "}",  "0",
                                    "-", ".",    "e",  "x",  " ", "\n", "\f", "\xff", "\xc3", "],["}));
  }

  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed): the same bodies in every run.
};

TEST(Differential, BodiesAreReadAsNlohmannAndTheManualReadThem) {
  Bodies bodies;
  std::map<reference::Result, int> counts;
  for (int count = 0; count < 3000; ++count) {
    const std::string body = bodies.next();
    ASSERT_NO_THROW(++counts[reference::compare(body)]) << ::testing::PrintToString(body);
  }
  for (const auto result : {reference::Result::not_json, reference::Result::bad_field, reference::Result::decoded}) {
    EXPECT_GT(counts[result], 500);
  }
}

TEST(Differential, TextIsWrittenAsNlohmannWritesItAndDoublesReadBackTheSame) {
  Bodies bodies;
  for (int count = 0; count < 3000; ++count) {
    const std::string text = bodies.text();
    ASSERT_EQ(body_of(text), nlohmann::json(text).dump());
    const double number = bodies.finite();
    ASSERT_EQ(nlohmann::json::parse(body_of(number)).dump(), nlohmann::json(number).dump());
  }
  const std::vector usual{0.0, -0.0, 1.0, 12.5, 1e5, 1e14, 1e15, 1e21, 0.0001, 0.00001};
  EXPECT_EQ(body_of(usual), nlohmann::json(usual).dump());
}

}  // namespace twolane::message_tests::differential
