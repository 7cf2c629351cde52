#pragma once

// The large message: an order of many lines, about 75 bytes each.

#include <string>
#include <vector>

#include "workload.hpp"

namespace bench {

struct Line {
  std::string product_id;
  std::string name;
  int quantity = 0;
  double price = 0;
};
TWOLANE_JSON(Line, product_id, name, quantity, price)

template <class Element>
struct OrderOf {
  /// So that it uses the same queue.
  static constexpr std::string_view topic = Reserve::topic;
  std::string order_id;
  std::vector<Element> lines;
};
using Order = OrderOf<Line>;
TWOLANE_JSON(Order, order_id, lines)

// With nlohmann's own conversions, so that none of twolane's code runs in the baseline.
struct BareLine : Line {};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BareLine, product_id, name, quantity, price)
using BareOrder = OrderOf<BareLine>;
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BareOrder, order_id, lines)

template <class Element>
OrderOf<Element> order_of(int lines) {
  OrderOf<Element> order;
  for (int line = 0; line < lines; ++line) {
    order.lines.push_back(Element{Line{"product-" + std::to_string(1000 + line * 7), "Blue mug", 1 + line % 12,
                                       (499 + line * 37 % 9000) / 100.0}});
  }
  return order;
}

}  // namespace bench
