#pragma once

#include <string>

#include <twolane/twolane.hpp>

#include "messages.hpp"

namespace shop {

/// Where orders enter the shop. Sends one, and prints how it ends, two services away. Throws when nothing answers.
void place_order(twolane::Bus& bus, const PlaceOrder& order, const std::string& correlation_id);

/// Sends an order that nobody will pay for, and waits until it is canceled. Throws when it ends in any other way.
void place_unpaid_order(twolane::Bus& bus, const PlaceOrder& order, const std::string& correlation_id);

}  // namespace shop
