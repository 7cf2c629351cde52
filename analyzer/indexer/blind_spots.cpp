#include "indexer/blind_spots.hpp"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>

#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

bool is_current(const IndexEntry& entry, const IndexUpdate& update) {
  return !update.has_stale_entries || std::ranges::count(update.selected, &entry) != 0;
}

bool matches_any_function(const NameList& names, const IndexUpdate& update) {
  const auto matches = [&](const std::string& name) { return names.matches(name); };
  llvm::DenseSet<const Function*> seen;
  return std::ranges::any_of(update.index->entries, [&](const IndexEntry& entry) {
    if (!is_current(entry, update)) return false;
    return std::ranges::any_of(entry.unit.functions, [&](const auto& function) {
      return seen.insert(function.get()).second &&
             (matches(function->name) || std::ranges::any_of(function->overridden_names, matches) ||
              std::ranges::any_of(function->registrations, matches, &Registration::callee_name));
    });
  });
}

// The names of the types or symbols that the units list and `is_wanted` takes.
template <class List, class Test>
std::set<std::string> names_in(const IndexUpdate& update, List Unit::* list, Test is_wanted) {
  std::set<std::string> names;
  llvm::DenseSet<const void*> seen;
  for (const IndexEntry& entry : update.index->entries) {
    if (!is_current(entry, update)) continue;
    for (const auto& named : entry.unit.*list) {
      if (seen.insert(named.get()).second && is_wanted(*named)) names.insert(named->name);
    }
  }
  return names;
}

// Whether `written` is a misspelling of the end of the qualified name.
bool nearly_names(llvm::StringRef written, llvm::StringRef name) {
  written = written.split('=').first.trim().ltrim(':');
  name = name.split('<').first;
  for (auto parts = name.count("::"); parts > written.count("::"); --parts)
    name = name.split("::").second;
  return is_misspelling(written, name);
}

// The index knows only what the code uses, and one .clang-tidy may serve many programs. So an entry that matches
// nothing fails the run only if it nearly matches.
void add_idle_entries(const std::string& option, const NameList& list, const std::set<std::string>& names,
                      const std::string& what, bool is_allowed, std::vector<BlindSpot>& spots) {
  for (const llvm::StringRef part : llvm::split(list.text(), ';')) {
    std::vector<std::string> errors;
    const NameList entry(part.trim().str(), errors);
    if (entry.empty() || std::ranges::any_of(names, [&](const auto& name) { return entry.matches(name); })) continue;
    const auto meant = std::ranges::find_if(
        names, [&](const std::string& name) { return nearly_names(entry.text(), name) && !list.matches(name); });
    const std::string cause = (llvm::Twine("'") + entry.text() + "' in the option " + option + " matches no " + what +
                               (meant == names.end() ? "" : "; did you mean " + *meant + "?"))
                                  .str();
    if (std::ranges::count(spots, cause, &BlindSpot::cause) != 0) continue;
    spots.push_back({Blindness::unmatched_names, cause, "", is_allowed || meant == names.end()});
  }
}

void add_idle_entries(const Options& options, const IndexUpdate& update, std::vector<BlindSpot>& spots) {
  const bool is_allowed = options.allows(Blindness::unmatched_names);
  if (!options.domain_bases.empty() || !options.infrastructure_types.empty()) {
    const auto types = names_in(update, &Unit::types, [](const Type& /*type*/) { return true; });
    const std::string what = "type that is thrown or caught";
    add_idle_entries("DomainBases", options.domain_bases, types, what, is_allowed, spots);
    add_idle_entries("InfrastructureTypes", options.infrastructure_types, types, what, is_allowed, spots);
  }
  if (!options.refusing_calls.empty()) {
    const auto callees = names_in(update, &Unit::symbols, [](const Symbol& one) { return one.home != Home::project; });
    add_idle_entries("RefusingCalls", options.refusing_calls, callees, "library function that is called", is_allowed,
                     spots);
  }
}

// Files that were left out on purpose are not parsed, so only their text can show that a function may be in one.
std::set<std::string> named_in(const std::vector<std::string>& files, const std::vector<UnseenCall>& calls) {
  std::set<std::string> callees;
  for (const std::string& file : files) {
    if (std::ranges::none_of(calls, lacks_code)) break;
    const std::string text = read_file(file).value_or("");
    for (const UnseenCall& call : calls) {
      const std::string name = call.callee.substr(call.callee.rfind(':') + 1);
      if (name.empty() || callees.contains(call.callee)) continue;
      for (auto at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
        const llvm::StringRef before = llvm::StringRef(text).take_front(at);
        const llvm::StringRef after = llvm::StringRef(text).drop_front(at + name.size()).ltrim();
        const bool begins_word = before.empty() || !(llvm::isAlnum(before.back()) || before.back() == '_');
        // A definition has its body before any semicolon, and a call in a condition has one parenthesis too many.
        const llvm::StringRef head = after.take_until([](char c) { return c == '{' || c == ';'; });
        if (begins_word && after.starts_with("(") && after.drop_front(head.size()).starts_with("{") &&
            head.count('(') == head.count(')')) {
          callees.insert(call.callee);
        }
      }
    }
  }
  return callees;
}

void add_unseen_code(const IndexUpdate& update, Configuration& configuration, const Analysis& analysis,
                     std::vector<BlindSpot>& spots) {
  const std::set<std::string> left_out = named_in(update.index->left_out, analysis.unseen);
  for (const UnseenCall& call : analysis.unseen) {
    const Options& options = configuration.for_file(call.position.file);
    if (!lacks_code(call) || left_out.contains(call.callee)) continue;
    spots.push_back({Blindness::unseen_code,
                     call.position.file + ":" + std::to_string(call.position.line) + ": the code behind " +
                         (call.callee.empty() ? "this handler" : "'" + call.callee + "'") +
                         " is in none of the analysed files",
                     call.position.file, options.allows(Blindness::unseen_code) || !options.has_any_check()});
  }
}

}  // namespace

std::string how_to_allow(Blindness kind, bool has_flag) {
  const std::string name(name_of(kind));
  return "to accept this, " + (has_flag ? "pass --allow=" + name + " or " : "") + "put 'Allow: " + name +
         "' in the CheckOptions of .clang-tidy";
}

bool lacks_code(const UnseenCall& call) { return !call.is_lost; }

std::vector<BlindSpot> unmatched_names(const IndexUpdate& update, Configuration& configuration) {
  std::vector<BlindSpot> spots;
  std::set<std::string> tried;
  for (const IndexEntry* entry : update.selected) {
    for (const std::string& source : entry->sources) {
      for (const std::string& sentence : configuration.unknown_names_for(source)) {
        if (!tried.insert(sentence).second) continue;
        spots.push_back({Blindness::unmatched_names, sentence, "",
                         configuration.for_file(source).allows(Blindness::unmatched_names)});
      }
    }
  }
  for (const auto& [options, source] : options_in_use(update, configuration)) {
    add_idle_entries(options, update, spots);
    for (const llvm::StringRef part : llvm::split(options.handlers.text(), ';')) {
      const std::string entry = part.trim().str();
      std::vector<std::string> errors;
      if (entry.empty() || !tried.insert(entry).second || matches_any_function({entry, errors}, update)) continue;
      spots.push_back({Blindness::unmatched_names, "'" + entry + "' in the option Handlers matches no function", "",
                       options.allows(Blindness::unmatched_names)});
    }
  }
  return spots;
}

std::vector<BlindSpot> blind_spots(const IndexUpdate& update, Configuration& configuration, const Analysis& analysis) {
  std::vector<BlindSpot> spots;
  spots.reserve(update.failures.size());
  for (const ParseFailure& failure : update.failures) {
    spots.push_back({Blindness::unparsed_files, failure.file + " does not parse", failure.file,
                     configuration.for_file(failure.file).allows(Blindness::unparsed_files)});
  }

  const auto variants = options_in_use(update, configuration);
  const auto add_for_all = [&](Blindness kind, const std::string& cause) {
    spots.push_back(
        {kind, cause, "", std::ranges::any_of(variants, [&](const auto& one) { return one.first.allows(kind); })});
  };
  // A parse failure can cause the other blind spots, so they are reported only once that failure has been allowed.
  if (!std::ranges::all_of(spots, &BlindSpot::is_allowed)) return spots;
  llvm::append_range(spots, unmatched_names(update, configuration));
  if (!variants.empty() && std::ranges::none_of(variants, [](const auto& one) { return one.first.has_any_check(); })) {
    add_for_all(Blindness::no_checks, "every check is turned off");
    return spots;
  }
  if (analysis.handlers == 0) {
    add_for_all(Blindness::no_handlers,
                "no handlers were found, so nothing was checked; for code that does not use the twolane runtime, name "
                "them in the Handlers option or mark them [[clang::annotate(\"twolane::handler\")]]");
  }
  add_unseen_code(update, configuration, analysis, spots);
  return spots;
}

}  // namespace twolane::analyzer
