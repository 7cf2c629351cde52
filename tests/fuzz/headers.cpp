// The properties and headers of an AMQP message, which any sender fills.

#include "amqp_seeds.hpp"
#include "target.hpp"
#include "transport/amqp/faults.hpp"
#include "transport/amqp/properties.hpp"

namespace twolane::fuzz {
namespace {

/// An empty array or table adds no depth.
int depth_of(const HeaderValue& value) {
  int depth = 0;
  if (const auto* array = std::get_if<HeaderValue::Array>(&value.value())) {
    for (const HeaderValue& element : *array) {
      depth = std::max(depth, 1 + depth_of(element));
    }
  } else if (const auto* table = std::get_if<HeaderValue::Table>(&value.value())) {
    for (const auto& entry : *table) {
      depth = std::max(depth, 1 + depth_of(entry.second));
    }
  }
  return depth;
}

}  // namespace

std::vector<std::string> seeds() {
  detail::Envelope message;
  detail::amqp::read_properties(all_properties(), message);
  require(message.cut_headers.empty() && message.properties.app_id == "a", "the seed is not well formed");

  std::string deep = "V";
  for (int level = 0; level <= detail::max_header_depth; ++level) {
    deep = 'A' + sized(deep);
  }
  return {all_properties(), std::string("\x20\0", 2) + sized("\1d" + deep)};
}

void run(std::string_view input) {
  detail::Envelope message;
  try {
    detail::amqp::read_properties(input, message);
  } catch (const detail::amqp::LinkError&) {
    return;
  }
  for (const auto& header : message.headers) {
    require(depth_of(header.second) <= detail::max_header_depth, "a header is nested deeper than the limit");
  }
}

}  // namespace twolane::fuzz
