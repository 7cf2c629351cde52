#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace llvm {
class Regex;
}

namespace twolane::analyzer {

enum class Check {
  non_domain_throw,
  missing_on_error,
  lane_switch,
  unheard_rejection,
  swallowed_failure,
  send_outside_context
};

inline constexpr std::array all_checks{Check::non_domain_throw,  Check::missing_on_error,  Check::lane_switch,
                                       Check::unheard_rejection, Check::swallowed_failure, Check::send_outside_context};

std::string_view name_of(Check check);

// How well the evidence supports a finding.
enum class Confidence { possible, likely };

std::string_view name_of(Confidence confidence);

// The reasons why a run may have missed findings. Each one fails the run, unless the option `Allow` names that
// reason.
enum class Blindness { no_handlers, no_checks, unmatched_names, unseen_code, unparsed_files };

std::string_view name_of(Blindness blindness);

// Semicolon-separated names or regular expressions. A plain name matches whole trailing parts of a qualified name. A
// pattern is searched for in the qualified name if it holds "::", and in the last part otherwise, as in clang-tidy.
class NameList {
 public:
  NameList() = default;
  NameList(std::string text, std::vector<std::string>& errors);

  bool matches(std::string_view qualified_name) const;
  // What follows a plain name that matches, after a '='; empty if nothing does. No value if no entry matches.
  std::optional<std::string> value_for(std::string_view qualified_name) const;
  bool empty() const { return entries_.empty(); }
  const std::string& text() const { return text_; }
  bool operator==(const NameList& other) const { return text_ == other.text_; }

 private:
  struct Entry {
    std::string text;
    std::shared_ptr<const llvm::Regex> pattern;
    std::string value;

    bool matches(const std::string& rooted) const;
  };
  std::string text_;
  std::vector<Entry> entries_;
};

struct Options {
  std::array<bool, all_checks.size()> enabled{true, true, true, true, true, true};
  bool strict = false;
  bool report_unheard = false;
  Confidence confidence = Confidence::likely;  // the lowest that is reported
  NameList domain_bases;
  NameList infrastructure_types;
  NameList handlers;
  NameList heard_elsewhere;
  std::set<Blindness> allowed;
  NameList refusing_calls;  // library functions that throw when their input is bad

  bool is_on(Check check) const { return enabled.at(static_cast<std::size_t>(check)); }
  bool has_any_check() const;
  bool allows(Blindness blindness) const { return allowed.contains(blindness); }
  bool operator==(const Options&) const = default;
};

// Gives the value of a key of `CheckOptions`.
using OptionLookup = std::function<std::optional<std::string>(const std::string& key)>;

// Leaves `enabled` to the caller. Values that make no sense are described in `errors`.
Options read_options(const OptionLookup& lookup, std::vector<std::string>& errors);

// The keys that `read_options` asks for.
const std::vector<std::string>& option_keys();
bool is_option(std::string_view key);

// Whether `name` matches `glob`, in which only '*' is special, as in clang-tidy's lists of checks.
bool matches_check_glob(std::string_view glob, std::string_view name);

// Our checks are on unless a glob that names twolane turns them off. Most `Checks` lists start with `-*`, which would
// otherwise make twolane-check run nothing and report success.
bool is_left_on(Check check, std::string_view checks);

}  // namespace twolane::analyzer
