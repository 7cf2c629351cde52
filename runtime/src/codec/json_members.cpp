// Reads and writes a struct by its list of members.

#include <twolane/detail/json_members.hpp>

#include <algorithm>
#include <bitset>
#include <cstring>
#include <map>

#include <twolane/errors.hpp>

#include "codec/spelling.hpp"
#include "codec/text.hpp"

namespace twolane::detail {

struct Schema {
  struct Field : Member {
    std::string_view declared;
    std::string written;
    /// Its place in the macro.
    std::size_t index;
  };

  Dialect dialect;
  /// In the macro's order, which is the order of reading, and so of errors.
  std::vector<Field> fields;
  /// By their written names, as nlohmann writes an object.
  std::vector<const Field*> sorted;
  /// Two names differ only in case or underscores, so a key may stand for both.
  bool has_like_names = false;
};

namespace {

constexpr std::size_t most_members = 64;

bool same_value(JsonValue left, JsonValue right) {
  if (left.is_number() && right.is_number()) {
    const auto integer = integer_from_text(left.number_text());
    const auto other = integer_from_text(right.number_text());
    return integer && other ? integer->dump() == other->dump() : left.nearest_double() == right.nearest_double();
  }
  if (left.kind() != right.kind()) return false;
  if (left.is(JsonValue::Kind::string)) return left.string() == right.string();
  if (left.kind() < JsonValue::Kind::array) return *left.words() == *right.words();
  JsonValue theirs = right.first();
  for (JsonValue ours = left.first(); ours != left.after(); ours = ours.after(), theirs = theirs.after()) {
    if (theirs == right.after() || !same_value(ours, theirs)) return false;
  }
  return theirs == right.after();
}

/// Finds every field's value in one pass over the object. An ambiguous field is left to `find_member`.
class Matches {
 public:
  Matches(const Schema& schema, JsonValue object) : schema_(schema), object_(object) {
    const std::size_t count = schema.fields.size();
    // Keys mostly come sorted, or in the order of the struct.
    std::size_t position = 0;
    for (JsonValue key = object.first(), end = object.after(); key != end; key = key.after().after(), ++position) {
      const std::string_view name = key.string();
      if (position < count && (take(*schema.sorted[position], name, key) || take(schema.fields[position], name, key)))
        continue;
      const auto takes = [&](const Schema::Field& field) { return take(field, name, key); };
      if (std::ranges::any_of(schema.fields, takes)) continue;
      for (const Schema::Field& field : schema.fields) {
        if (same_name(name, field.declared)) take_other_spelling(field, key);
      }
    }
  }

  JsonValue of(const Schema::Field& field) const {
    if (exact_[field.index]) return {values_[field.index], object_.text()};
    if (several_[field.index] || schema_.has_like_names) return find_member(object_, field.declared);
    return other_[field.index] ? JsonValue(values_[field.index], object_.text()) : JsonValue();
  }

 private:
  bool take(const Schema::Field& field, std::string_view name, JsonValue key) {
    if (name == field.declared) {
      exact_[field.index] = true;
      values_[field.index] = key.after().words();
      return true;
    }
    if (schema_.dialect == Dialect::plain || name != field.written || schema_.has_like_names) return false;
    take_other_spelling(field, key);
    return true;
  }

  void take_other_spelling(const Schema::Field& field, JsonValue key) {
    if (exact_[field.index]) return;
    if (other_[field.index]) several_[field.index] = true;
    other_[field.index] = true;
    values_[field.index] = key.after().words();
  }

  const Schema& schema_;
  JsonValue object_;
  std::bitset<most_members> exact_;
  std::bitset<most_members> other_;
  std::bitset<most_members> several_;
  /// Set for the fields in `exact_` and `other_`.
  const std::uint32_t* values_[most_members];
};

void read_members(JsonValue object, const Schema& schema, const void* const* addresses) {
  expect_object(object, schema.dialect);
  const Matches matches(schema, object);
  for (const Schema::Field& field : schema.fields) {
    try {
      const JsonValue json = matches.of(field);
      if (json.absent() && field.presence == Presence::defaulted) continue;
      // One function lists the addresses for both directions. An object that is being read is not const.
      field.read(json, const_cast<void*>(addresses[field.index]), schema.dialect);
    } catch (const std::exception&) {
      rethrow_within(field.declared);
    }
  }
}

void write_tag(JsonWriter& writer, const Schema& schema, const VariantTag& tag) {
  for (const Schema::Field& field : schema.fields) {
    if (same_name(field.declared, tag.member)) {
      throw CodecError("a member has the name of the variant's tag; choose another with `tag_member`",
                       std::string(field.declared));
    }
  }
  writer.key(tag.member);
  writer.string(tag.value);
}

void write_members(JsonWriter& writer, const Schema& schema, const void* const* addresses, const VariantTag* tag) {
  writer.begin_object();
  // The tag is written first, because .NET requires that.
  if (tag != nullptr) write_tag(writer, schema, *tag);
  for (const Schema::Field* field : schema.sorted) {
    const void* const address = addresses[field->index];
    // An absent member with a default would be read as its initialiser, so that one is written as null.
    if (field->is_empty != nullptr && field->presence == Presence::required && field->is_empty(address)) continue;
    try {
      writer.identifier_key(field->written);
      field->write(writer, address, schema.dialect);
    } catch (const std::exception&) {
      rethrow_within(field->declared);
    }
  }
  writer.end_object();
}

}  // namespace

const Schema& make_schema(const Member* members, Dialect dialect) {
  Schema& schema = *new Schema{dialect, {}, {}};
  for (std::size_t index = 0; members[index].name != nullptr; ++index) {
    const std::string_view name = members[index].name;
    for (const Schema::Field& earlier : schema.fields) {
      schema.has_like_names = schema.has_like_names || same_name(earlier.declared, name);
    }
    schema.fields.push_back(
        {members[index], name, dialect == Dialect::dshop ? camel_case(name) : std::string(name), index});
  }
  for (const Schema::Field& field : schema.fields) {
    schema.sorted.push_back(&field);
  }
  std::ranges::sort(schema.sorted, {}, &Schema::Field::written);
  return schema;
}

void MemberVisit::operator()(const Schema& schema, const void* const* addresses) const {
  if (writer != nullptr) {
    write_members(*writer, schema, addresses, tag);
  } else {
    read_members(source, schema, addresses);
  }
}

JsonValue find_member(JsonValue object, std::string_view name) {
  if (const JsonValue exact = object.member(name); !exact.absent()) return exact;
  std::map<std::string_view, JsonValue> spellings;
  for (JsonValue key = object.first(); key != object.after(); key = key.after().after()) {
    if (same_name(key.string(), name)) spellings[key.string()] = key.after();
  }
  const auto differs = [](const auto& one, const auto& next) { return !same_value(one.second, next.second); };
  if (const auto pair = std::ranges::adjacent_find(spellings, differs); pair != spellings.end()) {
    throw CodecError("given twice with different values, as '" + clipped(pair->first, 100) + "' and '" +
                     clipped(std::next(pair)->first, 100) + "'");
  }
  return spellings.empty() ? JsonValue() : spellings.begin()->second;
}

std::size_t find_alternative(JsonValue json, std::string_view member, const std::string_view* tags, std::size_t count) {
  expect_object(json, Dialect::plain);
  try {
    const JsonValue tag = find_member(json, member);
    if (tag.absent()) throw_missing();
    const auto found = tag.is(JsonValue::Kind::string) ? find_name(tag.string(), {tags, count}) : std::nullopt;
    if (!found) throw_bad_value(tag, not_one_of({tags, count}));
    return *found;
  } catch (const std::exception&) {
    rethrow_within(member);
  }
}

void throw_missing() { throw CodecError("missing"); }

}  // namespace twolane::detail
