#include "link/library_throws.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using enum LibraryThrow::Refuses;

struct Row {
  std::string_view scope;      // the end of the class's name, or with "::" the start of the qualified name
  std::string_view functions;  // separated by '|'
  LibraryThrow::Refuses what;
  std::string_view throws;  // separated by '|'; each type is followed by its bases, but for std::exception
};

constexpr std::string_view out_of_range = "std::out_of_range std::logic_error";
constexpr std::string_view poco_syntax =
    "Poco::SyntaxException Poco::DataException Poco::RuntimeException Poco::Exception";

// The first row that fits counts.
constexpr std::array table{
    Row{"std::", "stoi|stol|stoll|stoul|stoull|stof|stod|stold", text,
        "std::invalid_argument std::logic_error|std::out_of_range std::logic_error"},
    Row{"boost::", "lexical_cast", text, "boost::bad_lexical_cast std::bad_cast"},
    Row{"boost::", "numeric_cast", text, "boost::numeric::bad_numeric_cast std::bad_cast"},
    Row{"std::", "basic_regex", text, "std::regex_error std::runtime_error"},
    Row{"boost::", "basic_regex", text, "boost::regex_error std::runtime_error"},
    Row{"nlohmann::", "parse|from_cbor|from_msgpack", text,
        "nlohmann::detail::parse_error nlohmann::detail::exception"},
    Row{"nlohmann::", "at", key, "nlohmann::detail::out_of_range nlohmann::detail::exception"},
    Row{"nlohmann::", "get|get_to|get_ref|operator T", text,
        "nlohmann::detail::type_error nlohmann::detail::exception"},
    Row{"Json::Value::", "asBool|asCString|asDouble|asFloat|asInt|asInt64|asString|asUInt|asUInt64", text,
        "Json::LogicError Json::Exception"},
    Row{"YAML::", "Load|as", text, "YAML::Exception std::runtime_error"},
    Row{"boost::property_tree::", "get|get_child|get_value|read_json|read_xml", text,
        "boost::property_tree::ptree_error std::runtime_error"},
    Row{"boost::json::", "parse|value_to|as_array|as_bool|as_double|as_int64|as_object|as_string|as_uint64", text,
        "boost::system::system_error std::runtime_error"},
    Row{"boost::uuids::string_generator::", "operator()", text, "std::runtime_error"},
    Row{"boost::",
        "from_simple_string|from_undelimited_string|from_iso_string|from_iso_extended_string|time_from_string", text,
        out_of_range},
    Row{"boost::asio::ip::", "make_address|make_address_v4|make_address_v6", text,
        "boost::system::system_error std::runtime_error"},
    Row{"Poco::NumberParser::", "parse|parse64|parseUnsigned|parseUnsigned64|parseHex|parseFloat|parseBool", text,
        poco_syntax},
    Row{"Poco::DateTimeParser::", "parse", text, poco_syntax},
    Row{"Poco::UUID::", "UUID|parse", text, poco_syntax},
    Row{"Poco::URI::", "URI", text, poco_syntax},
    Row{"Poco::JSON::Parser::", "parse", text, "Poco::JSON::JSONException Poco::Exception"},
    Row{"Poco::Dynamic::Var::", "convert|extract", text,
        "Poco::BadCastException Poco::RuntimeException Poco::Exception"},
    Row{"Poco::JSON::", "getValue|getElement", text, "Poco::BadCastException Poco::RuntimeException Poco::Exception"},
    Row{"msgpack::", "as|convert", text, "msgpack::type_error msgpack::v1::type_error std::bad_cast"},
    Row{"msgpack::", "unpack", text, "msgpack::unpack_error msgpack::v1::unpack_error std::runtime_error"},
    Row{"web::json::", "at", key, "web::json::json_exception"},
    Row{"web::json::", "parse|as_array|as_bool|as_double|as_integer|as_number|as_object|as_string", text,
        "web::json::json_exception"},
    Row{"boost::algorithm::", "unhex", text, "boost::algorithm::hex_decode_error boost::exception"},
    Row{"boost::gregorian::", "from_string", text, out_of_range},
    Row{"gsl::", "narrow", text, "gsl::narrowing_error"},
    Row{"std::chrono::", "locate_zone", text, "std::runtime_error"},
    Row{"date::", "locate_zone", text, "std::runtime_error"},
    Row{"pqxx::",
        "exec1|exec_n|exec_params1|exec_params_n|exec_prepared1|exec_prepared_n|query1|query_value|one_row|"
        "one_field|expect_rows",
        rows, "pqxx::unexpected_rows pqxx::range_error std::out_of_range std::logic_error"},
    Row{"map", "at", key, out_of_range},
    Row{"std::", "at", index, out_of_range},
    Row{"std::optional::", "value", absence, "std::bad_optional_access"},
    Row{"boost::optional::", "value", absence, "boost::bad_optional_access std::logic_error"},
    Row{"std::expected::", "value", absence, "std::bad_expected_access"},
    Row{"tl::expected::", "value", absence, "tl::bad_expected_access"},
    Row{"absl::StatusOr::", "value", absence, "absl::BadStatusOrAccess"},
};

bool fits(const Row& row, const Symbol& callee) {
  const std::string_view name = callee.name;
  if (!is_one_of(callee.last_name(), row.functions)) return false;
  // Any value can be written as text.
  if (callee.last_name() == "lexical_cast" && callee.type.starts_with("std::basic_string")) return false;
  if (row.scope.ends_with("::")) return name.starts_with(row.scope);
  return name.substr(0, name.rfind("::")).ends_with(row.scope);
}

// nlohmann's `parse(text, nullptr, false)`, and a property tree's `get(path, fallback)`.
bool is_told_not_to_throw(const Terms& terms, TermId call, const Symbol& callee) {
  const auto operands = terms.of(call);
  if (callee.name.starts_with("boost::property_tree::") && callee.last_name().starts_with("get"))
    return operands.size() > (callee.last_name() == "get_value" ? 1 : 2);
  if (!callee.name.starts_with("nlohmann::") || callee.last_name() != "parse" || operands.size() < 4) return false;
  const TermId allows = operands[operands.size() - 2];
  return allows != 0 && terms[allows].kind == Term::Kind::number && terms[allows].id == 0;
}

}  // namespace

const std::deque<LibraryThrow>* LibraryThrows::of(const Function& function) {
  if (const auto known = throws_.find(&function); known != throws_.end()) return &known->second;
  std::deque<LibraryThrow>* found = nullptr;
  for (const LibraryCall& call : function.library_calls) {
    const Symbol& callee = program_.workspace().symbol(function.terms[call.point.term].id);
    if (!models_.contains(callee.id)) models_.try_emplace(callee.id, model_of(callee));
    const Model& model = models_.at(callee.id);
    if (model.types.empty() || is_told_not_to_throw(function.terms, call.point.term, callee)) continue;
    if (!found) found = &throws_[&function];
    for (const Id type : model.types) {
      LibraryThrow& site = found->emplace_back();
      site.is_library = true;
      site.type = type;
      site.location = call.location;
      site.place = call.place;
      site.point = call.point;
      site.circumstances.guard.text = call.text.empty() ? callee.last_name() : call.text;
      site.circumstances.macros = call.macros;
      site.what = model.what;
      site.callee = callee.last_name() == "operator T" ? "the conversion" : "'" + std::string(callee.last_name()) + "'";
    }
  }
  return found;
}

LibraryThrows::Model LibraryThrows::model_of(const Symbol& callee) {
  Model model;
  const auto* row = llvm::find_if(table, [&](const Row& one) { return fits(one, callee); });
  if (const auto listed = options_.refusing_calls.value_for(callee.name)) {
    model.types.push_back(type_named(listed->empty() ? "std::exception" : *listed));
  } else if (row != table.end()) {
    model.what = row->what;
    for (const llvm::StringRef family : llvm::split(row->throws, '|'))
      model.types.push_back(type_named(family));
  }
  return model;
}

// The program need not have seen the type's declaration. What matters is which of its clauses catch it.
Id LibraryThrows::type_named(std::string_view family) {
  if (!caught_types_) {
    caught_types_.emplace();
    llvm::DenseSet<Id> seen;
    const auto add = [&](Id id) {
      const Type* type = seen.insert(id).second ? program_.type(id) : nullptr;
      if (type) caught_types_->emplace(type->name.substr(0, type->name.find('<')), id);
      return type;
    };
    for (const Function* function : program_.functions()) {
      for (const CatchClause& clause : function->clauses) {
        if (const Type* caught = add(clause.type)) llvm::for_each(caught->public_bases, add);
      }
    }
  }
  Type type;
  type.id = combine(id_of("(thrown by a library)"), id_of(family));
  type.name = family.substr(0, family.find(' '));
  type.home = Home::standard;
  type.public_bases.push_back(standard_type("exception"));
  for (const llvm::StringRef name : llvm::split(family, ' ')) {
    for (const auto& [ignored, id] : llvm::make_range(caught_types_->equal_range(name.str()))) {
      type.public_bases.push_back(id);
      llvm::append_range(type.public_bases, program_.type(id)->public_bases);
    }
  }
  types_.insert(type.id);
  return program_.add_type(std::move(type));
}

}  // namespace twolane::analyzer
