// Library calls that throw on input from the message, unless something has checked it.
// RUN: rm -rf %t && %database %t/build %s
// RUN: %both_levels -p %t/build | %expect %s
// RUN: %compare_slices %t/build
// RUN: %exits 1 %twolane_check -p %t/build \
// RUN:   --config='{CheckOptions: {RefusingCalls: "Client::executeUpdate=vendor::Error;Client::post=vendor::Error"}}' \
// RUN:   | %expect %s --check-prefixes=CHECK,LISTED

#include <algorithm>
#include <msgpack.hpp>
#include <nlohmann/json.hpp>
#include <regex>
#include <vendor.hpp>

#include "order.hpp"

std::map<std::string, int> prices;
std::vector<int> seats;
std::string setting;

std::optional<int> price_of(const std::string& sku) {
  const auto found = prices.find(sku);
  if (found == prices.end()) return std::nullopt;
  return found->second;
}
int checked_by_caller(const std::string& sku) { return prices.at(sku); }

HANDLER void unchecked(const Order& order) {
  std::stoi(order.text);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  std::regex(order.text, std::regex::icase);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  prices.at(order.id);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  seats.at(order.quantity);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  order.lines.at(0);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  price_of(order.id).value();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  const auto document = nlohmann::json::parse(order.text);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  document.at("pets");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  document["age"].get<int>();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  vendor::Client client;
  client.executeUpdate(order.text);
  // LISTED: :[[@LINE-1]]:{{.*}} warning: {{.*}}'executeUpdate' throws 'vendor::Error'
  try {
    client.post(order.text);
  } catch (const std::runtime_error&) {
  } catch (const vendor::unique_violation&) {
  }
}

HANDLER void not_from_the_message(const Order&) {
  std::stoi(setting);
  prices.at("default");
  seats.at(0);
  price_of("default").value();
}

HANDLER void checked(const Order& order) {
  if (std::all_of(order.text.begin(), order.text.end(), ::isdigit)) std::stod(order.text);
  if (prices.contains(order.id)) checked_by_caller(order.id);
  if (order.quantity < std::ssize(seats)) seats.at(order.quantity);
  if (!order.lines.empty()) order.lines.at(0);
  if (const auto price = price_of(order.id)) price.value();
  const auto document = nlohmann::json::parse(order.text, nullptr, false);
  if (document.contains("pets") && document.at("pets").is_number()) document.at("pets").get<int>();
  std::map<std::string, int> own;
  own[order.id] = 1;
  own.at(order.id);
}

HANDLER void checked_well_enough(const Order& order, std::size_t seat) {
  if (order.lines.size() >= 2) order.lines.at(1);
  if (seat < seats.size()) seats.at(seat);
  seats.at(order.quantity % seats.size());
  seats.at(std::clamp(order.quantity, 0, 3));
}

HANDLER void checked_too_little(const Order& order, std::size_t seat) {
  if (order.lines.size() >= 2) order.lines.at(2);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!order.lines.empty()) order.lines.at(1);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (!seats.empty()) seats.at(order.quantity);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (seat <= seats.size()) seats.at(seat);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void caught(const Order& order) {
  try {
    std::stoi(order.text);
    prices.at(order.id);
  } catch (const std::logic_error&) {
  }
  try {
    [[maybe_unused]] const auto document = nlohmann::json::parse(order.text);
  } catch (const nlohmann::json::exception&) {
  }
  try {
    std::stol(order.text);
    // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  } catch (const std::out_of_range&) {
  }
}

HANDLER void conversions(const Order& order) {
  boost::lexical_cast<std::string>(order.quantity);
  boost::lexical_cast<int>(order.id);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void other_parsers(const Order& order) {
  std::error_code failure;
  boost::asio::ip::make_address(order.id, failure);
  boost::asio::ip::make_address(order.text);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  try {
    Poco::NumberParser::parse(order.id);
  } catch (const Poco::Exception&) {
  }
  Poco::NumberParser::parse(order.text);
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void json_cpp(const Json::Value& request) {
  request["count"].asInt();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (request["size"].isInt()) request["size"].asInt();
  if (!request["page"].isNull()) request["page"].asInt();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void rest_sdk(const web::json::value& request) {
  request.at("id");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (request.has_field("page")) request.at("page").as_integer();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}'as_integer' throws
}

HANDLER void message_pack(const std::string& body, const msgpack::object& request) {
  msgpack::unpack(body.data(), body.size());
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
  if (request.type == msgpack::type::STR) request.as<std::string>();
  try {
    request.as<double>();
  } catch (const msgpack::type_error&) {
  }
  request.as<int>();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void optionals_that_were_given_a_value(const std::optional<int>& limit, int page) {
  std::optional<int> assigned;
  assigned = page;
  assigned.value();
  std::optional<int> emplaced = limit;
  emplaced.emplace(page);
  emplaced.value();
  std::optional<int> with_default = limit;
  if (!with_default) with_default = 10;
  with_default.value();
  std::optional<int> sometimes = limit;
  if (page > 1) sometimes = 10;
  sometimes.value();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

struct Page {
  std::optional<int> size;
  std::optional<int> number;
};
HANDLER void members_that_were_given_a_value(Page page) {
  if (!page.size) page.size = 10;
  page.size.value();
  page.number.value();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void checks_that_hold_only_sometimes(bool is_express, std::optional<int> floor, std::optional<int> door) {
  if (is_express && (!floor || !door)) return;
  if (is_express) floor.value();
  door.value();
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}

HANDLER void a_group_of_a_regular_expression(const std::string& text) {
  std::smatch groups;
  if (std::regex_match(text, groups, std::regex("([0-9]{1,3})"))) std::stoi(groups[1].str());
}

HANDLER void a_fallback_value(const boost::property_tree::ptree& request) {
  request.get<int>("size", 10);
  request.get<int>("page");
  // CHECK: :[[@LINE-1]]:{{.*}} warning: {{.*}}looks like a business rule
}
