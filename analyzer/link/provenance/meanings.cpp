#include "link/provenance/meanings.hpp"

#include <algorithm>
#include <array>

#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

using enum Meaning::Role;

// A Bloom filter of the first three letters of each item in a list.
class Initials {
 public:
  constexpr Initials(std::string_view list, char separator) {
    for (std::size_t start = 0; start < list.size(); start = std::min(list.find(separator, start), list.size()) + 1) {
      std::size_t hash = 0;
      for (const char letter : list.substr(start, 3)) {
        if (letter < 'a' || letter > 'z') break;
        hash = (hash * 31 + static_cast<std::size_t>(letter)) % 251;
      }
      bits_[hash / 64] |= std::uint64_t{1} << (hash % 64);
    }
  }

  bool meets(const Initials& other) const {
    return !std::ranges::equal(bits_, other.bits_, [](auto mine, auto theirs) { return (mine & theirs) == 0; });
  }

 private:
  std::array<std::uint64_t, 4> bits_{};
};

// As for `Words::has_any`. A '*' must follow at least three letters.
struct Phrases {
  consteval Phrases(const char* list) : text(list), initials(list, '|') {}
  std::string_view text;
  Initials initials;
};

// The editor classifies every symbol that an edit reaches, and most names are in no list. This tells so without a
// search.
class Name {
 public:
  explicit Name(std::string_view text)
      : words_(text), snake_case_(words_.snake_case(text.size() + 1)), initials_(snake_case_, '_') {}

  bool has_any(const Phrases& phrases) const {
    return initials_.meets(phrases.initials) && words_.has_any(phrases.text);
  }
  bool is_one_word() const { return snake_case_.find('_') == std::string::npos; }
  std::string_view first_word() const { return std::string_view(snake_case_).substr(0, snake_case_.find('_')); }

 private:
  Words words_;
  std::string snake_case_;
  Initials initials_;
};

// C functions that touch nothing outside the process.
constexpr std::string_view pure_c_prefixes =
    "str|mem|wcs|wmem|mb|wc|ato|is|to|hton|ntoh|inet_|__builtin|__ctype|u_|lua|cJSON_|pcre|uuid_|"
    "crc32|adler32|XXH|__gmp|g_ascii_|g_str|g_utf8_";
constexpr std::string_view pure_c_functions =
    "sscanf|sprintf|snprintf|vsprintf|vsnprintf|mktime|timegm|time|difftime|gmtime|gmtime_r|localtime|localtime_r|abs|"
    "labs|llabs|fabs|fmod|floor|ceil|round|lround|llround|lrint|trunc|pow|sqrt|exp|log|log2|log10|rand|regexec|regcomp|"
    "fnmatch|basename|dirname|index|rindex|bsearch|iconv|crypt|ldexp|frexp|scalbn|modf|fmin|fmax|hypot|sin|cos|"
    "tan|atan|atan2|rint|nearbyint|copysign|__assert_fail|abort|free|g_free";
// The same, of functions that have C++ linkage: the C library's overloads, its inline functions, and translations.
constexpr std::string_view pure_cxx_functions =
    "strchr|strrchr|strchrnul|strstr|strcasestr|strpbrk|memchr|memrchr|wcschr|wcsstr|abs|__bswap_16|__bswap_32|"
    "__bswap_64|__uint16_identity|__uint32_identity|__uint64_identity|i18n|i18nc|QObject::tr|"
    "QCoreApplication::translate|wxGetTranslation";
constexpr std::string_view lookups =
    "find|find_if|find_if_not|at|operator[]|count|contains|lower_bound|upper_bound|equal_range|binary_search|insert|"
    "emplace|try_emplace|insert_or_assign|erase|extract";
constexpr std::string_view pure_libraries = "boost|fmt|nlohmann|absl|tl|gsl|rapidjson|simdjson|Json|YAML|toml|re2|date";
// Qt's values and containers, which are in no namespace.
constexpr std::string_view qt_values =
    "QString|QLatin1|QChar|QByteArray|QList|QVector|QStack|QQueue|QMap|QMulti|QHash|QSet|QPair|QVariant|QDate|QTime|"
    "QUrl|QUuid|QJson|QRegularExpression|QShared|QScoped|QtPrivate";
constexpr Phrases io_libraries = "asio|beast|filesystem|process|interprocess|iostreams|dll|mysql|redis";

// Words in the names of functions whose code cannot be seen.
constexpr Phrases parsing =
    "parse*|decode*|unescape|compile|convert|validate|valid|verify|match*|compare|cmp|memcmp|equal*|iequals|from "
    "string|"
    "from json|loads|scan";
constexpr Phrases converting =
    "load string|load buffer|copy from|merge from|to message|copy to string|uncompress|decompress|inflate|unpack*|"
    "deserializ*|unmarshal*";
constexpr Phrases transfer =
    "read*|write*|send*|recv*|receive*|open|close|connect|flush|sync|commit|perform|wait*|lock|alloc*|new|init*";
constexpr Phrases having_effects =
    "read*|write*|send*|recv*|receive*|open|close|connect|flush|sync|commit|perform|wait*|lock|alloc*|new|create|copy|"
    "dup*|add|append|set|put|insert|queue|reply|respond|response|save|dump*|exec*|step|run|query|fetch|ping";
constexpr Phrases asking =
    "find*|get|hget|lookup|search|fetch|contains|count|exist*|has|is|empty|size|length|next|column|value|ismember|"
    "sismember|setnx|getvalue|getisnull|getlength";
constexpr std::string_view acting =
    "save|store|persist|insert|update|put|write|flush|commit|rollback|send|deliver|notify|publish|enqueue|upload|"
    "exec|execute";
constexpr Phrases counting_rows = "rows|row count|affected|changes|execute update|ntuples|tuples|matched count";

constexpr Phrases status_words =
    "ok|good|bad|fail*|err|errno|error*|status|code|rc|ret|retval|success*|succeeded|connected|alive|acknowledged|"
    "corruption";
constexpr Phrases miss_words =
    "notfound|not found|no data|nodata|constraint|duplicate|dup|unique|conflict|already exists|keyexist|reply nil|"
    "is invalid argument|is failed precondition";

bool starts_with_any(std::string_view name, std::string_view prefixes) {
  for (std::size_t length = 2; length <= name.size(); ++length) {
    if (is_one_of(name.substr(0, length), prefixes)) return true;
  }
  return false;
}

std::string_view last_part(std::string_view name) { return name.substr(name.rfind(':') + 1); }

bool is_status_type(const Symbol& symbol) {
  const std::string_view type = last_part(symbol.type);
  if (symbol.type_home == Home::standard) {
    return is_one_of(type, "error_code|error_condition|errc|future_status|cv_status") || type.ends_with("fstream");
  }
  return symbol.type_home == Home::library && type != "StatusOr" &&
         (Name(type).has_any("status|error|err|errc|outcome") || type.ends_with("code") || type.ends_with("Code"));
}

Meaning::Role role_in_standard(const Symbol& symbol) {
  const std::string_view name = symbol.last_name();
  const std::string_view whole = symbol.name;
  const bool is_path = whole.starts_with("std::filesystem::path::") || symbol.type == "std::filesystem::path";
  if (whole.find("fstream::") != std::string_view::npos || (whole.starts_with("std::filesystem::") && !is_path) ||
      name.starts_with("try_lock") || name.starts_with("try_acquire") ||
      is_one_of(name, "wait_for|wait_until|owns_lock|stop_requested")) {
    return operates;
  }
  if (is_one_of(name, "make_unique|make_shared|allocate_shared")) return allocates;
  if (name == "invoke" || (name == "operator()" && whole.find("function") != std::string_view::npos)) return invokes;
  if (symbol.is_constructor || name.starts_with("make_") || (name.ends_with("_cast") && name != "any_cast") ||
      is_one_of(name,
                "get|lock|ref|cref|bind|bind_front|async|exchange|shared_from_this|begin|cbegin|front|back|top")) {
    return holds;
  }
  const bool is_of_text = whole.starts_with("std::basic_string");
  // The algorithms of std::ranges are objects.
  const bool finds_in_range = name == "operator()" && whole.find("__find") != std::string_view::npos;
  return (is_one_of(name, lookups) && !is_of_text) || finds_in_range ? looks_up : computes;
}

bool is_qt_value(std::string_view name) {
  return name.starts_with('Q') && starts_with_any(name.substr(0, name.find(':')), qt_values) &&
         !starts_with_any(name.substr(0, name.find(':')), "QSettings|QSharedMemory|QTimer");
}

Meaning::Role role_of(const Symbol& symbol) {
  const std::string_view name = symbol.last_name();
  const Name words(name);
  if (symbol.home == Home::runtime) {
    if (is_one_of(symbol.name, "twolane::Context::get|twolane::Context::find") && symbol.type_home != Home::runtime)
      return reads_context;
    return words.has_any("header*|body|message context|message id|correlation|sender|reply to") ? reads_message
                                                                                                : computes;
  }
  if (symbol.shape == Symbol::Shape::pointer && symbol.type.empty() && name.find("alloc") != std::string_view::npos)
    return reserves;
  if (symbol.is_c) {
    if (name == "__errno_location") return reads_errno;
    if (is_one_of(name, "strdup|strndup")) return holds;
    if (is_one_of(name, pure_c_functions) || name.ends_with("gettext")) return computes;
    const bool reaches_outside = name.starts_with("memcache") || name.find("file") != std::string_view::npos;
    if (!reaches_outside && starts_with_any(name, pure_c_prefixes)) return computes;
  } else if (is_one_of(symbol.name, pure_cxx_functions) || symbol.name.starts_with("boost::filesystem::path::")) {
    return computes;
  } else if (symbol.home == Home::standard) {
    return role_in_standard(symbol);
  } else if (name == "operator()" && symbol.name.find("function") != std::string::npos) {
    return invokes;
  } else if (symbol.shape == Symbol::Shape::boolean &&
             is_one_of(symbol.name.substr(0, symbol.name.find(':')), "QDir|QFile")) {
    return operates;
  } else if (is_qt_value(symbol.name)) {
    const bool is_of_text = symbol.name.starts_with("QString::") || symbol.name.starts_with("QByteArray::");
    const bool searches = is_one_of(name, lookups) || is_one_of(name, "value|constFind|take|remove|indexOf");
    return symbol.is_constructor ? holds : searches && !is_of_text ? looks_up : computes;
  } else if (is_one_of(std::string_view(symbol.name).substr(0, symbol.name.find(':')), pure_libraries) &&
             !Name(symbol.name).has_any(io_libraries)) {
    return symbol.is_constructor || name.starts_with("make_") ? holds : is_one_of(name, lookups) ? looks_up : computes;
  }
  if (words.has_any(miss_words) || words.has_any(counting_rows)) return queries;
  if (words.has_any(parsing) || words.has_any(converting)) return computes;
  if (symbol.is_constructor) return holds;
  if (words.has_any(status_words) || is_status_type(symbol)) return symbol.is_c || !symbol.is_const ? operates : acts;
  if (words.has_any(transfer) && !symbol.is_const) return operates;
  if (words.has_any(asking) || name == "operator[]" || name == "at") return queries;
  if (symbol.is_c) return operates;
  return symbol.is_const || name.starts_with("operator") ? computes : acts;
}

Meaning::Code code_of(const Name& name) {
  using enum Meaning::Code;
  if (name.has_any(miss_words) || name.has_any("sqlite done|no referenced row|row is referenced")) return miss;
  if (name.has_any("eexist|enoent|enotempty")) return file_miss;
  if (name.has_any("row")) return row;
  if (name.has_any("mem error|memory error|nomem|enomem|no memory|out of memory|io error|ioerr")) return outage;
  if (name.has_any("ok|success|good|done")) return success;
  return name.has_any("err*|fail*|busy") ? failure : other;
}

}  // namespace

bool is_reader(const Symbol& symbol) {
  const Name type(last_part(symbol.type));
  return type.has_any("source|reader|decoder|unpacker|deserializer|iarchive|input stream|istream|protocol") &&
         !type.has_any("data|file|config");
}

Meaning Meanings::of(Id id) {
  if (const auto found = known_.find(id); found != known_.end()) return found->second;
  const Symbol& symbol = workspace_.symbol(id);
  const Name name(symbol.last_name());
  Meaning meaning{&symbol};
  if (symbol.home != Home::project || symbol.is_c) meaning.role = role_of(symbol);
  meaning.code = code_of(name);
  const bool is_algorithm = symbol.name.starts_with("std::ranges::");
  meaning.forwards = meaning.role == invokes || (symbol.last_name() == "operator()" && !is_algorithm) ||
                     (symbol.home != Home::project && name.has_any("make|allocate|emplace|construct|async"));
  meaning.names_status = name.has_any(status_words);
  meaning.is_status = is_status_type(symbol) ||
                      (symbol.shape == Symbol::Shape::number &&
                       name.has_any("fd|sock|socket|sockfd|errno|file handle|file descriptor|f bavail|f bfree"));
  meaning.names_error = name.has_any("fail*|bad|err*|eof") || symbol.last_name() == "operator!" ||
                        last_part(symbol.type).starts_with("error");
  // A C function with a one-word name is assumed to belong to the system.
  const bool is_of_third_party = symbol.is_c ? !name.is_one_word() : symbol.home == Home::library;
  meaning.names_existence = name.has_any("exist*|is regular|is directory");
  meaning.may_judge_input =
      (is_of_third_party && !name.has_any(transfer)) || meaning.names_existence || name.has_any("stat|lstat|access");
  meaning.may_inspect = symbol.is_c && is_of_third_party && !name.has_any(having_effects);
  meaning.names_reading =
      name.has_any("read*|recv*|receive*") || is_one_of(symbol.last_name(), "operator()|operator>>|operator&");
  meaning.is_readable = is_reader(symbol) || Name(last_part(symbol.type)).has_any("message|msg|request");
  meaning.names_parser = name.has_any(parsing);
  meaning.names_setter = symbol.last_name() == "operator=" || name.has_any("set|assign|append|parse");
  meaning.names_question = name.has_any("find*|get|lookup|search|fetch|contains|exist*|has|is|can|parse|valid*");
  const bool tells_outcome = symbol.shape == Symbol::Shape::boolean || symbol.shape == Symbol::Shape::number;
  if (symbol.home == Home::project && !symbol.is_c && !symbol.is_const && tells_outcome &&
      is_one_of(name.first_word(), acting)) {
    meaning.role = operates;
  }
  meaning.counts_rows = name.has_any(counting_rows);
  meaning.names_miss = name.has_any(miss_words);
  return known_[id] = meaning;
}

}  // namespace twolane::analyzer
