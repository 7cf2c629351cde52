#include <twolane/detail/json_enums.hpp>

#include <algorithm>

#include <twolane/errors.hpp>

#include "codec/spelling.hpp"

namespace twolane::detail {

struct EnumNames {
  std::vector<std::string_view> names;
  bool first_is_fallback;
};

const EnumNames& make_enum_names(const char* names, bool first_is_fallback) {
  EnumNames& made = *new EnumNames{{}, first_is_fallback};
  for (std::string_view rest = names; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of(", "));
    // `Status::paid` is written as `paid`.
    if (!word.empty()) made.names.push_back(word.substr(word.rfind(':') + 1));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  return made;
}

std::size_t read_enumerator(JsonValue json, const EnumNames& names) {
  if (json.is(JsonValue::Kind::string)) {
    if (const auto found = find_name(json.string(), names.names)) return *found;
    if (names.first_is_fallback) return 0;
  }
  throw_bad_value(json, not_one_of(names.names));
}

void write_enumerator(JsonWriter& writer, const EnumNames& names, std::size_t index, Dialect dialect) {
  if (dialect == Dialect::dshop) {
    writer.string(camel_case(names.names[index]));
  } else {
    writer.string(names.names[index]);
  }
}

bool is_catch_all(const Json& entry) {
  static constexpr std::string_view words[] = {"unknown", "unspecified", "unrecognized", "unrecognised", "other"};
  return entry.is_null() || (entry.is_string() && find_name(entry.get_ref<const std::string&>(), words));
}

void expect_same_number(JsonValue written, const Json& read) {
  if (read.is_number() && written.is_number() && to_nlohmann(written) != read) throw_not_enumerator(written);
}

void throw_not_enumerator(JsonValue json) { throw_bad_value(json, "is not a value of the enumeration"); }

void throw_not_enumerator(std::int64_t value) {
  throw CodecError("the enumeration's value " + std::to_string(value) + " has no name");
}

}  // namespace twolane::detail
