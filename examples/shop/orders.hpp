#pragma once

#include <string>

#include <twolane/twolane.hpp>

namespace shop {

/// `database` is the path of a SQLite file.
void subscribe_orders(twolane::Bus& bus, const std::string& database);

}  // namespace shop
