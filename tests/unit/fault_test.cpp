#include "wire/fault.hpp"

#include <gmock/gmock.h>

#include <twolane/twolane.hpp>

namespace twolane::detail {
namespace {

struct CancelOrder {
  static constexpr std::string_view topic = "orders.cancel";
  int order_id = 0;
  std::string reason;
};
TWOLANE_JSON(CancelOrder, order_id, reason)

Faulted<CancelOrder> fault_for(std::string body, bool command_in_faults) {
  const Envelope input{.properties = {.message_id = "m1"}, .body = std::move(body)};
  const BusOptions options{.service = "orders", .command_in_faults = command_in_faults};
  return decode<Faulted<CancelOrder>>(fault_message(CancelOrder::topic, options, input, "q").body);
}

TEST(AFault, NamesTheCommandsIdAndByDefaultNoneOfItsFields) {
  const auto fault = fault_for(R"({"order_id": 7, "reason": "late"})", false);
  EXPECT_EQ(std::tie(fault.code, fault.message_id, fault.service), std::tuple("cancel_error", "m1", "orders"));
  EXPECT_FALSE(fault.command);
}

TEST(AFault, CarriesTheCommandByAnOption) {
  const auto fault = fault_for(R"({"order_id": 7, "reason": "late"})", true);
  const CancelOrder command = nlohmann::json(fault).get<Faulted<CancelOrder>>().command.value_or(CancelOrder{});
  EXPECT_EQ(std::tie(command.order_id, command.reason), std::tuple(7, "late"));
  EXPECT_EQ(fault.reason, "The command could not be processed.");
}

TEST(AFault, StillDecodesWhenItsCommandCannot) {
  const std::string deepest = std::string(max_json_depth, '[') + std::string(max_json_depth, ']');
  const std::string largest = R"({"order_id":7,"reason":")" + std::string(max_body_size - 30, 'x') + R"("})";
  for (const std::string& body : {std::string(R"({"order_id": "seven"})"), std::string("\xff"), deepest, largest}) {
    const auto fault = fault_for(body, true);
    EXPECT_EQ(fault.message_id, "m1");
    EXPECT_FALSE(fault.command);
  }
}

TEST(AFault, FromAnOlderServiceHasNoId) {
  EXPECT_EQ(decode<Faulted<CancelOrder>>(R"({"code":"c","reason":"r","service":"s"})").message_id, "");
}

}  // namespace
}  // namespace twolane::detail
