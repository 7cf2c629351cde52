#include "check/command_line.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/Support/CommandLine.h>

#include <algorithm>

#include "model/paths.hpp"
#include "rules/sources.hpp"

namespace twolane::analyzer {
namespace {

namespace cl = llvm::cl;

constexpr const char* overview =
    "Follows each message handler through the whole program, and reports business rules that are not thrown as a\n"
    "DomainError, subscriptions with no mapper, and other code that gives a sender the wrong answer or none.\n\n"
    "Exit status: 0 clean, 1 findings, 2 could not analyse everything.\n";

std::string find_build_directory(std::string given) {
  if (given.empty()) given = stamp_of(database_path(".")) == 0 && stamp_of(database_path("build")) != 0 ? "build" : ".";
  const std::string database = given.ends_with("compile_commands.json") ? given : database_path(given);
  return parent_directory(canonical_path(database));
}

// The index remembers the globs, so they must not depend on the working directory.
std::string anchored(std::string glob) {
  while (glob.size() > 1 && glob.ends_with('/'))
    glob.pop_back();
  return glob.starts_with("./") || glob.starts_with("../") ? canonical_path(glob) : glob;
}

PlaceArgument place_of(const std::string& argument) {
  const auto [file, number] = llvm::StringRef(argument).rsplit(':');
  std::uint32_t line = 0;
  if (stamp_of(argument) != 0 || number.getAsInteger(10, line) || line == 0) return {canonical_path(argument), 0};
  return {canonical_path(file.str()), line};
}

std::string contradiction(const CommandLine& line) {
  if (line.format == Format::mermaid && !line.lanes) return "--format=mermaid is for the lane map; add --lanes";
  if (line.format == Format::sarif && line.lanes) return "the lane map has no SARIF form; use text, mermaid or json";
  if (!line.baseline.empty() && !line.new_baseline.empty()) return "give --baseline or --write-baseline, not both";
  if (line.linked && line.request.targets.empty()) return "--linked needs --target";
  if (line.explain && line.explain->line == 0) return "--explain takes FILE:LINE";
  const std::array tasks{line.index_only,    line.lanes,           line.explain.has_value(),
                         !line.dump.empty(), line.fix.has_value(), !line.new_baseline.empty()};
  if (std::ranges::count(tasks, true) > 1) {
    return "give only one of --index-only, --lanes, --explain, --dump, --fix and --write-baseline";
  }
  const bool reports_findings = std::ranges::count(tasks, true) == 0 || line.fix;
  if (!reports_findings && (!line.places.empty() || line.diff)) {
    return "files and --diff choose the findings to report or to fix, and this run does neither";
  }
  if ((line.index_only || line.explain || !line.dump.empty()) &&
      (line.format != Format::text || !line.baseline.empty())) {
    return "--index-only, --explain and --dump report no findings, so they take no --format or baseline";
  }
  return {};
}

}  // namespace

std::optional<CommandLine> read_command_line(int argc, const char* const* argv) {
  cl::OptionCategory category("Options");
  const cl::cat ours(category);
  cl::opt<std::string> build("p", ours, cl::value_desc("directory"),
                             cl::desc("Where compile_commands.json is (default: . or build)"));
  cl::opt<Format> format("format", ours, cl::desc("What to print"), cl::init(Format::text),
                         cl::values(clEnumValN(Format::text, "text", "For people (the default)"),
                                    clEnumValN(Format::json, "json", "For scripts"),
                                    clEnumValN(Format::sarif, "sarif", "SARIF 2.1.0, for code scanning"),
                                    clEnumValN(Format::mermaid, "mermaid", "The lane map as a diagram")));
  cl::opt<bool> lanes("lanes", ours, cl::desc("Print what can escape each subscription, and where it goes"));
  cl::opt<std::string> baseline("baseline", ours, cl::value_desc("file"),
                                cl::desc("Report only what is not in this file"));
  cl::opt<std::string> new_baseline("write-baseline", ours, cl::value_desc("file"),
                                    cl::desc("Accept today's findings, and write them to this file"));
  cl::list<std::string> excludes("exclude", ours, cl::value_desc("glob"),
                                 cl::desc("Leave these files out (repeatable)"));
  cl::list<std::string> targets("target", ours, cl::value_desc("name"), cl::CommaSeparated,
                                cl::desc("Analyse only these CMake or Meson targets, and the libraries that they use"));
  cl::list<std::string> linked("linked", ours, cl::value_desc("name"), cl::CommaSeparated,
                               cl::desc("Name those libraries, so that no other file need be parsed"));
  cl::opt<std::string> build_type("build-type", ours, cl::value_desc("name"),
                                  cl::desc("Which configuration of a multi-config build (default: the first)"));
  cl::list<std::string> places(cl::Positional, ours, cl::desc("[file, folder or file:line to report on...]"));
  cl::opt<std::string> diff("diff", ours, cl::ValueOptional, cl::value_desc("revision or file"),
                            cl::desc("Report only on changed lines (default: a diff on standard input, or else HEAD)"));
  cl::opt<FixKind> fix("fix", ours, cl::desc("Apply this fix to the findings that would be reported"),
                       cl::values(clEnumValN(FixKind::domain, "domain", "Throw a DomainError"),
                                  clEnumValN(FixKind::infrastructure, "infrastructure", "Throw an InfrastructureError"),
                                  clEnumValN(FixKind::invariant, "invariant", "Throw an InvariantError"),
                                  clEnumValN(FixKind::mapper, "mapper", "Add on_error(twolane::generic_rejection)")));
  cl::opt<std::string> explain("explain", ours, cl::value_desc("file:line"),
                               cl::desc("Say why the throw or catch there is or is not flagged"));
  cl::opt<std::string> dump("dump", ours, cl::value_desc("function"), cl::desc("Print what the index holds of it"));
  cl::list<std::string> allow("allow", ours, cl::value_desc("cause"), cl::CommaSeparated,
                              cl::desc("Do not fail for no-handlers, no-checks, unmatched-names, unseen-code or "
                                       "unparsed-files"));
  cl::list<std::string> extra("extra-arg", ours, cl::value_desc("flag"), cl::desc("Add a compiler flag (repeatable)"));
  cl::opt<std::string> checks("checks", ours, cl::value_desc("globs"), cl::desc("Added to Checks of .clang-tidy"));
  cl::opt<std::string> config("config", ours, cl::value_desc("yaml"), cl::desc("Use this in place of .clang-tidy"));
  cl::opt<std::string> config_file("config-file", ours, cl::value_desc("file"),
                                   cl::desc("Use this file in place of .clang-tidy"));
  cl::opt<bool> index_only("index-only", ours, cl::desc("Bring the index up to date, and report nothing"));
  cl::opt<bool> exit_zero("exit-zero", ours, cl::desc("Exit 0, and not 1, when there are findings"));
  cl::opt<bool> quiet("quiet", ours, cl::desc("Print no progress and no summary"));
  cl::opt<unsigned> threads("j", ours, cl::Prefix, cl::value_desc("count"),
                            cl::desc("Files to parse at once (default: all cores)"));
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter(
      [](llvm::raw_ostream& out) { out << "twolane-check " TWOLANE_VERSION " (LLVM " LLVM_VERSION_STRING ")\n"; });
  if (!cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs())) return std::nullopt;

  CommandLine line;
  line.directory = find_build_directory(build);
  for (const std::string& glob : excludes)
    line.request.settings.excludes.push_back(anchored(glob));
  // twolane_enable_checks gives --linked.
  line.request.settings.shares_excludes = !excludes.empty() && (index_only || linked.getNumOccurrences() > 0);
  line.request.settings.extra_arguments.assign(extra.begin(), extra.end());
  line.request.targets.assign(targets.begin(), targets.end());
  line.request.settings.build_type = build_type;
  if (const std::string& named = baseline.empty() ? new_baseline : baseline; !named.empty()) {
    line.request.settings.baseline = canonical_path(named);
  }
  if (linked.getNumOccurrences() > 0) line.linked.emplace(linked.begin(), linked.end());
  for (const std::string& place : places)
    line.places.push_back(place_of(place));
  if (diff.getNumOccurrences() > 0) line.diff = diff.getValue();
  if (fix.getNumOccurrences() > 0) line.fix = fix.getValue();
  if (explain.getNumOccurrences() > 0) line.explain = place_of(explain);
  line.dump = dump;
  line.request.threads = threads;
  line.format = format;
  line.lanes = lanes;
  line.index_only = index_only;
  line.exit_zero = exit_zero;
  line.quiet = quiet;
  line.baseline = baseline;
  line.new_baseline = new_baseline;
  line.configuration = {config, checks, llvm::join(allow, ";")};

  std::string error = contradiction(line);
  for (const PlaceArgument& place : line.places) {
    if (stamp_of(place.path) == 0) error = "there is no file " + place.path;
  }
  if (!config_file.empty()) {
    const std::optional<std::string> text = read_file(config_file);
    if (!text) error = "cannot read " + config_file;
    if (!config.empty()) error = "give --config or --config-file, not both";
    line.configuration.text = text.value_or("").empty() ? "{}" : *text;
  }
  if (error.empty()) return line;
  llvm::errs() << "twolane-check: error: " << printable(error) << "\n";
  return std::nullopt;
}

}  // namespace twolane::analyzer
