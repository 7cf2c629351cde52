// A message and a handler that need none of the runtime's headers, which are slow to parse.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#define HANDLER [[clang::annotate("twolane::handler")]]

struct Line {
  std::string sku;
  int quantity = 0;
};

struct Order {
  std::string id;
  std::string text;
  int quantity = 0;
  std::vector<Line> lines;
};

using Error = std::runtime_error;
