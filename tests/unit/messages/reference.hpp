#pragma once

// The manual's rules for reading a body, written a second time over nlohmann's tree. The differential test and the
// fuzzer hold the codec to them.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <twolane/message.hpp>

namespace twolane::reference {

using Json = nlohmann::json;

struct Item {
  std::string product_id;
  std::int16_t quantity = 0;
  std::optional<double> price;
  bool operator==(const Item&) const = default;
};
TWOLANE_JSON(Item, product_id, quantity, price)

struct Cart {
  static constexpr std::string_view topic = "shop.cart";
  std::uint64_t cart_id = 0;
  bool express = false;
  std::vector<Item> items;
  bool operator==(const Cart&) const = default;
};
TWOLANE_JSON(Cart, cart_id, express, items)

/// Thrown with the path of the first field at fault.
struct BadField {
  std::string path;
};

/// Empty if the body is not JSON, or too deep.
inline std::optional<Json> parse(std::string_view body) {
  // nlohmann takes a NUL for the end.
  if (body.find('\0') != std::string_view::npos) return std::nullopt;
  bool too_deep = false;
  const auto watch_depth = [&](int depth, Json::parse_event_t event, Json& /*value*/) {
    const bool opens = event == Json::parse_event_t::array_start || event == Json::parse_event_t::object_start;
    too_deep = too_deep || (opens && depth >= max_json_depth);
    return !too_deep;
  };
  Json tree = Json::parse(body, watch_depth, false);
  if (too_deep || tree.is_discarded()) return std::nullopt;
  return {std::move(tree)};
}

inline std::string folded(std::string name) {
  std::erase(name, '_');
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return name;
}

/// Null if it is absent.
inline Json member(const Json& object, const std::string& name, const std::string& path) {
  if (object.contains(name)) return object[name];
  std::optional<Json> found;
  for (const auto& [key, value] : object.items()) {
    if (folded(key) != folded(name)) continue;
    if (found && *found != value) throw BadField{path + name};
    if (!found) found.emplace(value);
  }
  return found.value_or(Json());
}

template <class Integer>
Integer integer(const Json& json, const std::string& path) {
  if (json.is_number_unsigned() && std::in_range<Integer>(json.get<std::uint64_t>())) return json.get<Integer>();
  if (json.is_number() && !json.is_number_unsigned()) {
    const auto number = json.get<double>();
    const bool exact = number == std::trunc(number) && std::abs(number) < 0x1p53;
    if (exact && std::in_range<Integer>(static_cast<std::int64_t>(number))) return static_cast<Integer>(number);
  }
  throw BadField{path};
}

inline Item item(const Json& json, const std::string& path) {
  if (!json.is_object()) throw BadField{path};
  const Json id = member(json, "product_id", path + '.');
  if (!id.is_string()) throw BadField{path + ".product_id"};
  const auto quantity = integer<std::int16_t>(member(json, "quantity", path + '.'), path + ".quantity");
  const Json price = member(json, "price", path + '.');
  if (!price.is_null() && !price.is_number()) throw BadField{path + ".price"};
  return {id, quantity, price.is_null() ? std::nullopt : std::optional(price.get<double>())};
}

inline Cart cart(const Json& json) {
  if (!json.is_object()) throw BadField{};
  Cart read;
  read.cart_id = integer<std::uint64_t>(member(json, "cart_id", ""), "cart_id");
  const Json express = member(json, "express", "");
  if (!express.is_boolean()) throw BadField{"express"};
  read.express = express;
  const Json items = member(json, "items", "");
  if (!items.is_array()) throw BadField{"items"};
  for (const Json& each : items) {
    read.items.push_back(item(each, "items[" + std::to_string(read.items.size()) + ']'));
  }
  return read;
}

enum class Result { not_json, bad_field, decoded };

/// What both make of the body. Throws `std::runtime_error` if they disagree.
inline Result compare(std::string_view body) {
  const auto expect = [](bool holds, const std::string& otherwise) {
    if (!holds) throw std::runtime_error(otherwise);
  };
  const std::optional<Json> tree = parse(body);
  try {
    const Json ours = detail::parse_body(body);
    expect(tree.has_value(), "only twolane takes it for JSON");
    expect(ours.dump() == tree->dump(), "the trees differ: " + ours.dump());
  } catch (const CodecError& error) {
    expect(!tree, std::string("only nlohmann takes it for JSON: ") + error.what());
    return Result::not_json;
  }

  std::optional<Cart> expected;
  std::string bad_path;
  try {
    expected = cart(*tree);
  } catch (const BadField& bad) {
    bad_path = bad.path;
  }
  try {
    const auto ours = detail::decode<Cart>(body);
    expect(ours == expected, "the messages differ");
    const std::string written = detail::encode(ours, detail::MessageKind::event).body;
    expect(cart(Json::parse(written)) == ours, "it is written as " + written);
    expect(tree->get<Cart>() == ours && Json(ours) == Json::parse(written), "nlohmann's conversions differ");
    return Result::decoded;
  } catch (const CodecError& error) {
    expect(!expected && error.field() == bad_path, "expected '" + bad_path + "' at fault, not " + error.what());
    return Result::bad_field;
  }
}

}  // namespace twolane::reference
