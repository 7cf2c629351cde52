#include <fstream>

#include "bodies.hpp"

namespace twolane::message_tests::memory {

struct Small {
  static constexpr std::string_view topic = "shop.small";
  int id;
};
TWOLANE_JSON(Small, id)

std::size_t status_bytes(const std::string& name) {
  std::ifstream status("/proc/self/status");
  std::size_t kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == name) status >> kilobytes;
  }
  return kilobytes * 1024;
}

/// The body counts too. These elements are the densest of each kind.
TEST(PeakMemory, ItIsUnderTenTimesTheBody) {
  constexpr std::size_t size = 3'000'000;
  const std::size_t before = status_bytes("VmRSS:");
  ASSERT_GT(before, 0U);
  for (const std::string_view element : {"{},", "0,", "0.1,", R"("",)", "[[[[]]]],", R"("\n",)"}) {
    std::string body = R"({"id":1,"code":"","reason":"","ignored":[)";
    body.reserve(size + 100);
    while (body.size() < size) {
      body += element;
    }
    body += "0]}";
    EXPECT_EQ(decode<Rejected<Small>>(body).message.id, 1);
    EXPECT_LT(status_bytes("VmHWM:") - before, 10 * size) << element;
  }
}

}  // namespace twolane::message_tests::memory
