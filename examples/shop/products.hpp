#pragma once

#include <string>

#include <twolane/twolane.hpp>

#include "warehouse.hpp"

namespace shop {

/// `database` is the path of a SQLite file.
void subscribe_products(twolane::Bus& bus, Warehouse& warehouse, const std::string& database);

}  // namespace shop
