#include "model/options.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

#include "model/words.hpp"

namespace twolane::analyzer {
namespace {

bool is_plain_name(llvm::StringRef text) {
  return llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_' || c == ':'; });
}

std::string_view last_part(std::string_view name) {
  const auto colons = name.substr(0, name.find('<')).rfind("::");
  return colons == std::string_view::npos ? name : name.substr(colons + 2);
}

bool read_flag(const OptionLookup& lookup, const std::string& key, bool fallback, std::vector<std::string>& errors) {
  const auto text = lookup(key);
  if (!text) return fallback;
  const std::string value = llvm::StringRef(*text).trim().lower();
  if (is_one_of(value, "true|1|yes|on")) return true;
  if (!is_one_of(value, "false|0|no|off")) errors.push_back(key + " is '" + *text + "'; expected true or false");
  return false;
}

Confidence read_confidence(const OptionLookup& lookup, std::vector<std::string>& errors) {
  Confidence confidence = Confidence::likely;
  for (const std::string key : {"Confidence", "twolane-non-domain-throw.Confidence"}) {
    const auto text = lookup(key);
    if (!text) continue;
    const std::string value = llvm::StringRef(*text).trim().lower();
    if (!is_one_of(value, "likely|possible"))
      errors.push_back(key + " is '" + *text + "'; expected likely or possible");
    confidence = value == "possible" ? Confidence::possible : Confidence::likely;
  }
  return confidence;
}

// The checks share one analysis, so a list counts for all of them, whichever it is written under.
NameList read_shared_list(const OptionLookup& lookup, const std::string& name, std::vector<std::string>& errors) {
  std::vector<std::string> parts;
  const auto add = [&](const std::string& key) {
    const auto value = lookup(key);
    if (value && !value->empty() && std::ranges::count(parts, *value) == 0) parts.push_back(*value);
  };
  add(name);
  for (const Check check : all_checks)
    add(std::string(name_of(check)) + "." + name);
  return {llvm::join(parts, ";"), errors};
}

constexpr std::array<std::string_view, 5> blindness_names{"no-handlers", "no-checks", "unmatched-names", "unseen-code",
                                                          "unparsed-files"};

std::set<Blindness> read_allowed(const OptionLookup& lookup, std::vector<std::string>& errors) {
  const std::string text = lookup("Allow").value_or("");
  llvm::SmallVector<llvm::StringRef> names;
  llvm::SplitString(text, names, ";, \t\r\n");
  std::set<Blindness> allowed;
  for (const llvm::StringRef name : names) {
    const auto* known = std::ranges::find(blindness_names, std::string_view(name));
    if (known == blindness_names.end()) {
      errors.push_back("'" + name.str() + "' cannot be allowed; expected some of " + llvm::join(blindness_names, ", "));
    } else {
      allowed.insert(static_cast<Blindness>(known - blindness_names.begin()));
    }
  }
  return allowed;
}

}  // namespace

std::string_view name_of(Blindness blindness) { return blindness_names.at(static_cast<std::size_t>(blindness)); }

std::string_view name_of(Check check) {
  constexpr std::array<std::string_view, all_checks.size()> names{
      "twolane-non-domain-throw",  "twolane-missing-on-error",  "twolane-lane-switch",
      "twolane-unheard-rejection", "twolane-swallowed-failure", "twolane-send-outside-context"};
  return names.at(static_cast<std::size_t>(check));
}

std::string_view name_of(Confidence confidence) { return confidence == Confidence::likely ? "likely" : "possible"; }

NameList::NameList(std::string text, std::vector<std::string>& errors) : text_(std::move(text)) {
  for (llvm::StringRef part : llvm::split(text_, ';')) {
    part = part.trim();
    if (part.empty()) continue;
    const auto [name, value] = part.split('=');
    const bool has_value = !value.empty() && is_plain_name(name.trim()) && is_plain_name(value.trim());
    if (has_value) part = name.trim();
    Entry entry{part.str(), nullptr, has_value ? value.trim().str() : ""};
    if (!is_plain_name(part)) {
      entry.pattern = std::make_shared<llvm::Regex>(part);
      if (std::string why; !entry.pattern->isValid(why)) {
        errors.push_back("'" + entry.text + "' is neither a name nor a regular expression: " + why);
        continue;
      }
    }
    entries_.push_back(std::move(entry));
  }
}

bool NameList::Entry::matches(const std::string& rooted) const {
  const std::string_view qualified = std::string_view(rooted).substr(2);
  const std::string_view untemplated = std::string_view(rooted).substr(0, rooted.find('<'));
  const bool is_rooted = text.starts_with("::") || text.starts_with("^::");
  if (!pattern) return is_rooted ? untemplated == text : untemplated.ends_with("::" + text);
  if (is_rooted) return pattern->match(rooted);
  return pattern->match(text.find("::") == std::string::npos ? last_part(qualified) : qualified);
}

std::optional<std::string> NameList::value_for(std::string_view qualified_name) const {
  if (entries_.empty()) return std::nullopt;
  const std::string rooted = "::" + std::string(qualified_name);
  const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.matches(rooted); });
  return found == entries_.end() ? std::nullopt : std::optional(found->value);
}

bool NameList::matches(std::string_view qualified_name) const { return value_for(qualified_name).has_value(); }

Options read_options(const OptionLookup& lookup, std::vector<std::string>& errors) {
  Options options;
  options.strict = read_flag(lookup, "twolane-non-domain-throw.StrictMode", false, errors);
  options.report_unheard = read_flag(lookup, "twolane-unheard-rejection.Enabled", false, errors);
  options.confidence = read_confidence(lookup, errors);
  options.refusing_calls = read_shared_list(lookup, "RefusingCalls", errors);
  options.domain_bases = read_shared_list(lookup, "DomainBases", errors);
  options.infrastructure_types = read_shared_list(lookup, "InfrastructureTypes", errors);
  options.handlers = read_shared_list(lookup, "Handlers", errors);
  options.heard_elsewhere = {lookup("twolane-unheard-rejection.HeardElsewhere").value_or(""), errors};
  options.allowed = read_allowed(lookup, errors);
  return options;
}

bool Options::has_any_check() const {
  return std::ranges::any_of(
      all_checks, [&](Check check) { return is_on(check) && (check != Check::unheard_rejection || report_unheard); });
}

const std::vector<std::string>& option_keys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> asked;
    std::vector<std::string> errors;
    read_options(
        [&](const std::string& key) {
          asked.push_back(key);
          return std::nullopt;
        },
        errors);
    return asked;
  }();
  return keys;
}

bool is_option(std::string_view key) { return std::ranges::count(option_keys(), key) != 0; }

bool matches_check_glob(std::string_view glob, std::string_view name) {
  auto star = glob.find('*');
  if (star == std::string_view::npos) return glob == name;
  if (!name.starts_with(glob.substr(0, star))) return false;
  name.remove_prefix(star);
  glob.remove_prefix(star + 1);
  while ((star = glob.find('*')) != std::string_view::npos) {
    const auto at = name.find(glob.substr(0, star));
    if (at == std::string_view::npos) return false;
    name.remove_prefix(at + star);
    glob.remove_prefix(star + 1);
  }
  return name.ends_with(glob);
}

bool is_left_on(Check check, std::string_view checks) {
  llvm::SmallVector<llvm::StringRef> globs;
  llvm::SplitString(checks, globs, ", \t\r\n");
  bool on = true;
  for (llvm::StringRef glob : globs) {
    const bool negative = glob.consume_front("-");
    if (glob.contains("twolane") && matches_check_glob(glob, name_of(check))) on = !negative;
  }
  return on;
}

}  // namespace twolane::analyzer
