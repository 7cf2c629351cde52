// Finds an enum value that nlohmann has read as its table's first entry, by comparing the body with what is written
// back.

#include <algorithm>
#include <map>

#include <twolane/detail/json_own_conversions.hpp>
#include <twolane/errors.hpp>

namespace twolane::detail {
namespace {

bool is_pair(const Json& element) { return element.is_array() && element.size() == 2; }

/// Of an element of a set, or of a map that is written as pairs.
const Json* key_in(const Json& element) { return is_pair(element) ? &element[0] : &element; }

/// An unknown key may have moved to the front, or merged with the first entry.
void expect_known_keys(JsonValue body, const Json& written, const MemberSearch& search) {
  const auto is_keyed_by = [&](const EnumTable& table) {
    return std::ranges::any_of(written, [&](const Json& each) { return *key_in(each) == table.first_entry; }) &&
           std::ranges::all_of(written, [&](const Json& each) { return table.has_entry(*key_in(each)); });
  };
  if (std::ranges::none_of(search.key_tables, is_keyed_by)) return;
  std::size_t index = 0;
  for (JsonValue element = body.first(); element != body.after(); element = element.after(), ++index) {
    const JsonValue key = element.is(JsonValue::Kind::array) && element.count() == 2 ? element.first() : element;
    const Json read = to_nlohmann(key);
    try {
      if (std::ranges::none_of(search.tables, [&](const EnumTable& table) { return table.has_entry(read); })) {
        throw_not_enumerator(key);
      }
    } catch (const CodecError&) {
      rethrow_within(index);
    }
  }
}

/// Empty unless `written` could be a map: pairs with distinct keys.
std::map<Json, const Json*> pairs_by_key(const Json& written) {
  std::map<Json, const Json*> pairs;
  for (const Json& element : written) {
    if (!is_pair(element) || !pairs.emplace(element[0], &element).second) return {};
  }
  return pairs;
}

void expect_no_fallback_in_array(JsonValue body, const Json& written, const MemberSearch& search) {
  const std::map<Json, const Json*> pairs = pairs_by_key(written);
  const bool same_size = body.count() == written.size();
  std::size_t index = 0;
  for (JsonValue element = body.first(); element != body.after(); element = element.after(), ++index) {
    const Json* counterpart = same_size ? &written[index] : nullptr;
    if (!pairs.empty() && element.is(JsonValue::Kind::array) && element.count() == 2) {
      if (const auto pair = pairs.find(to_nlohmann(element.first())); pair != pairs.end()) counterpart = pair->second;
    }
    try {
      if (counterpart != nullptr) expect_no_fallback(element, *counterpart, search);
    } catch (const CodecError&) {
      // A set is written in its own order.
      if (std::ranges::count(written, to_nlohmann(element)) == 0) rethrow_within(index);
    }
  }
  expect_known_keys(body, written, search);
}

}  // namespace

void expect_no_fallback(JsonValue body, const Json& written, const MemberSearch& search) {
  const std::vector<EnumTable>& tables = search.tables;
  if (written.is_object() && body.is(JsonValue::Kind::object)) {
    for (const auto& [name, member] : written.get_ref<const Json::object_t&>()) {
      try {
        if (const JsonValue read = body.member(name); !read.absent()) expect_no_fallback(read, member, search);
      } catch (const CodecError&) {
        rethrow_within(name);
      }
    }
  } else if (written.is_array() && body.is(JsonValue::Kind::array)) {
    expect_no_fallback_in_array(body, written, search);
  } else if (std::ranges::find(tables, written, &EnumTable::first_entry) != tables.end()) {
    const Json read = to_nlohmann(body);
    const auto has_it = [&](const EnumTable& table) { return table.first_entry == written && table.has_entry(read); };
    if (std::ranges::none_of(tables, has_it)) throw_not_enumerator(body);
  }
}

}  // namespace twolane::detail
