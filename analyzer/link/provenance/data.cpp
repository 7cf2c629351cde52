#include "link/provenance/data.hpp"

#include <array>
#include <utility>

namespace twolane::analyzer {

std::string describe(OriginSet origins) {
  constexpr std::array<std::pair<unsigned, const char*>, 8> names{{
      {origin::message, "the message"},
      {origin::selected, "state that the message selects"},
      {origin::chosen, "a value that the message decides"},
      {origin::related, "an object that selected state points to"},
      {origin::status, "the status of an operation"},
      {origin::loaded, "data that the program loaded"},
      {origin::own, "the program's own values"},
      {origin::unknown, "the result of code that cannot be seen"},
  }};
  if (has(origins, origin::message | origin::selected)) origins = without(origins, origin::chosen);
  std::string text;
  for (const auto& [one, name] : names) {
    if (has(origins, one)) text += (text.empty() ? "" : " and ") + std::string(name);
  }
  if (text.empty()) return "only constants";
  return has(origins, origin::asked) && !has(origins, origin::sender) ? text + ", asked about the message" : text;
}

Data Data::constant(std::int64_t value) {
  if (!std::in_range<std::int32_t>(value)) return {0, Known::non_zero};
  return {0, Known::number, static_cast<std::int32_t>(value)};
}

}  // namespace twolane::analyzer
