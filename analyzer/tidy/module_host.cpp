#include "tidy/module_host.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include <algorithm>

#include "model/paths.hpp"
#include "model/words.hpp"
#include "rules/sources.hpp"
#include "tidy/unit_analysis.hpp"

namespace twolane::analyzer {
namespace {

namespace cl = llvm::cl;

std::string argument(llvm::StringRef name) {
  const auto* option = static_cast<cl::opt<std::string>*>(cl::getRegisteredOptions().lookup(name));
  return option ? option->getValue() : "";
}

std::vector<std::string> extra_arguments() {
  std::vector<std::string> flags;
  for (const char* name : {"extra-arg-before", "extra-arg"}) {
    if (auto* option = static_cast<cl::list<std::string>*>(cl::getRegisteredOptions().lookup(name))) {
      flags.insert(flags.end(), option->begin(), option->end());
    }
  }
  // CMake adds this one, and the indexer finds the mode by itself.
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with("--driver-mode="); });
  return flags;
}

// Detects CMAKE_CXX_CLANG_TIDY. Only recompiled files are checked then, and generated ones may not exist yet.
bool is_run_by_a_build() {
  const auto parent = llvm::MemoryBuffer::getFileAsStream("/proc/" + std::to_string(getppid()) + "/cmdline");
  return parent && (*parent)->getBuffer().contains("__run_co_compile");
}

bool is_header(const std::string& file) {
  return is_one_of(llvm::sys::path::extension(file), ".h|.hh|.hpp|.hxx|.h++|.ipp|.inl|.tpp");
}

std::string inherited_flags(const IndexSettings& given, const IndexSettings& used) {
  std::vector<std::string> flags;
  const auto add = [&](const std::string& option, auto list) {
    if (!(given.*list).empty()) return;
    for (const std::string& value : used.*list)
      flags.push_back(option + value);
  };
  add("--exclude=", &IndexSettings::excludes);
  add("--extra-arg=", &IndexSettings::extra_arguments);
  if (!used.build_type.empty()) flags.push_back("--build-type=" + used.build_type);
  return llvm::join(flags, " ");
}

std::string refusal(const std::string& cause, Blindness kind) { return cause + "; " + how_to_allow(kind, false); }

// clang-tidy drops a warning that has no place in the main file, unless its header filter lets it through.
void tie_to(const std::string& file, Finding& finding) {
  const auto is_here = [&](const Note& note) { return note.position.file == file; };
  if (finding.position.file != file && std::ranges::none_of(finding.notes, is_here)) {
    finding.notes.push_back({{file, 1, 1}, "found while checking this file"});
  }
}

}  // namespace

ModuleHost::ModuleHost(std::string launch_directory)
    : launch_directory_(std::move(launch_directory)), is_in_build_(is_run_by_a_build()) {}

std::string ModuleHost::absolute(const std::string& path) const {
  return path.starts_with('/') ? path : launch_directory_ + "/" + path;
}

std::shared_ptr<const Database> ModuleHost::database_for(const std::string& file,
                                                         const std::string& working_directory) {
  std::vector<std::string> directories = usual_database_directories(file, working_directory);
  if (const std::string named = argument("p"); !named.empty()) {
    directories.insert(directories.begin(), absolute(named.ends_with(".json") ? parent_directory(named) : named));
  }
  std::shared_ptr<const Database> database = databases_.serving(file, directories);
  return database && (database->files.contains(file) || is_header(file)) ? database : nullptr;
}

Configuration& ModuleHost::configuration(const std::string& turned_off) {
  if (const auto known = configurations_.find(turned_off); known != configurations_.end()) return known->second;
  const std::string file = argument("config-file");
  const std::string text = file.empty() ? argument("config") : read_file(absolute(file)).value_or("") + "\n";
  return configurations_.try_emplace(turned_off, Configuration::Overrides{text, argument("checks") + turned_off, ""})
      .first->second;
}

// Here a plain `-*` does turn a check off.
std::string ModuleHost::turned_off_in(const UnitAnalysis& unit) {
  std::string checks;
  for (const Check check : all_checks) {
    if (configuration().for_file(unit.file()).is_on(check) && !unit.options().is_on(check)) {
      checks += ",-" + std::string(name_of(check));
    }
  }
  return checks;
}

void ModuleHost::say(const std::string& text) {
  if (said_.insert(text).second) llvm::errs() << "twolane: " << printable(text) << "\n";
}

const ModuleHost::WholeProgram& ModuleHost::whole_program(const Database& database, const std::string& turned_off) {
  const auto [entry, is_new] = programs_.try_emplace({database.directory, turned_off});
  WholeProgram& program = entry->second;
  if (!is_new) return program;
  IndexRequest request;
  request.settings.extra_arguments = extra_arguments();
  request.inherits_settings = true;
  program.update = update_index(database, configuration(turned_off), request);
  if (!program.update.error.empty()) return program;
  const std::string index = index_path(database.directory);
  if (program.update.parsed > program.update.failures.size()) {
    say("brought " + index + " up to date (" + std::to_string(program.update.parsed) + " parsed)");
  }
  if (const std::string flags = inherited_flags(request.settings, program.update.index->settings); !flags.empty()) {
    say("going by " + flags + " from an earlier run; twolane-check --index-only resets that");
  }
  if (!program.update.save_error.empty()) say("cannot write " + index + ": " + program.update.save_error);
  program.results = results_for(program.update, configuration(turned_off));
  return program;
}

Host::Outcome ModuleHost::share_of(const WholeProgram& program, UnitAnalysis& unit, const SourceTree& tree) {
  const std::string file = unit.file();
  std::vector<const Unit*> units;
  std::set<std::string> files{file};
  for (const IndexEntry& entry : program.update.index->entries) {
    if (entry.unit.file != file) continue;
    units.push_back(&entry.unit);
    files.insert(entry.unit.files.begin(), entry.unit.files.end());
  }

  Outcome outcome;
  for (const Finding& finding : program.results.analysis.findings) {
    // A build does not recheck a throw's file when only a caller changes, so the callers' files report it too.
    const auto passes_here = [&](const Note& note) { return note.is_step && files.contains(note.position.file); };
    if (finding.position.file == file || (is_in_build_ && std::ranges::any_of(finding.notes, passes_here)) ||
        std::ranges::any_of(units, [&](const Unit* own) { return belongs_to(finding, *own); })) {
      outcome.findings.push_back(finding);
    }
  }
  if (!outcome.findings.empty()) unit.summarise(tree);

  for (const BlindSpot& spot : program.results.blind_spots) {
    const bool is_elsewhere = !spot.file.empty() && !files.contains(spot.file);
    if (spot.is_allowed && spot.kind == Blindness::unmatched_names && !configuration().for_file(file).allows(spot.kind))
      say(spot.cause);
    if (spot.is_allowed || (is_elsewhere && spot.kind == Blindness::unseen_code)) continue;
    if (is_elsewhere && is_in_build_) {
      say(spot.cause + ", so what it holds is not seen yet");
    } else {
      outcome.errors.push_back(refusal(spot.cause, spot.kind));
    }
  }
  return outcome;
}

Host::Outcome ModuleHost::check_as_parsed(UnitAnalysis& unit, const Database* database) {
  const std::string file = unit.file();
  std::optional<ParsedFile> parsed = database ? unit.summarise(*database->tree) : unit.summarise({"", {file}});
  if (!parsed) return {};
  if (database) parsed->directory = database->directory;
  parsed->options = configuration().for_file(file);
  parsed->options.enabled = unit.options().enabled;
  FileFindings found = findings_in(*parsed, overlay_);

  Outcome outcome{std::move(found.findings), {}};
  if (is_in_build_ && !database) {
    found.notices = {
        {Notice::Kind::unseen_code, "no compile_commands.json lists " + file + "; " + std::string(database_advice)}};
  }
  for (const Notice& notice : found.notices) {
    if (parsed->options.allows(Blindness::unseen_code)) {
      say(notice.text);
    } else {
      outcome.errors.push_back(refusal(notice.text, Blindness::unseen_code));
    }
  }
  for (const std::string& sentence : configuration().unknown_names_for(file)) {
    if (!parsed->options.allows(Blindness::unmatched_names))
      outcome.errors.push_back(refusal(sentence, Blindness::unmatched_names));
  }
  return outcome;
}

Host::Outcome ModuleHost::check(UnitAnalysis& unit) {
  const std::string file = last_checked_ = unit.file();
  if (!unit.compiles()) return {};
  const std::string turned_off = turned_off_in(unit);
  const std::shared_ptr<const Database> database = database_for(file, unit.working_directory());
  const WholeProgram* program = database ? &whole_program(*database, turned_off) : nullptr;
  if (program && !program->update.error.empty()) return {{}, {program->update.error}};

  // An IDE may hand clang-tidy a buffer that is not saved.
  const bool is_as_indexed = program && database->files.contains(file) && read_file(file) == unit.text();
  Outcome outcome = is_as_indexed ? share_of(*program, unit, *database->tree) : check_as_parsed(unit, database.get());
  for (const std::string& error : configuration(program ? turned_off : "").errors())
    outcome.errors.push_back(error);
  for (Finding& finding : outcome.findings)
    tie_to(file, finding);
  return outcome;
}

std::vector<std::string> ModuleHost::errors_if_unchecked(const std::string& file,
                                                         const std::string& working_directory) {
  if (std::exchange(last_checked_, "") == file) return {};
  // A generated file may have other settings than the sources that it stands for.
  std::vector<std::string> sources{file};
  const std::shared_ptr<const Database> database = database_for(file, working_directory);
  if (database) {
    const auto job = std::ranges::find(database->jobs, file, &Job::file);
    if (job == database->jobs.end() || job->is_library) return {};
    sources = job->sources;
  }
  const auto is_wanted = [&](const std::string& source) { return configuration().for_file(source).has_any_check(); };
  const Options& options = configuration().for_file(sources.front());
  if (options.allows(Blindness::no_checks)) return {};
  if (std::ranges::any_of(sources, is_wanted)) {
    return {refusal("the module is loaded, but its checks are not on for " + file + "; add twolane-* to Checks",
                    Blindness::no_checks)};
  }
  // One folder may turn the checks off.
  const auto is_checked = [&](const Job& job) {
    return !job.is_library && std::ranges::any_of(job.sources, is_wanted);
  };
  if (database && std::ranges::any_of(database->jobs, is_checked)) return {};
  return {refusal("every check is turned off", Blindness::no_checks)};
}

}  // namespace twolane::analyzer
