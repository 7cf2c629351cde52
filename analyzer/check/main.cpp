// twolane-check: brings the index up to date, links it, and reports.
#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

#include <algorithm>

#include "check/console.hpp"
#include "check/rewrite.hpp"
#include "check/selection.hpp"
#include "check/survey.hpp"
#include "index/baseline.hpp"

namespace twolane::analyzer {
namespace {

enum ExitStatus { clean = 0, has_findings = 1, could_not_analyse = 2 };

ExitStatus fail(const std::string& text) {
  say("error: " + text);
  return could_not_analyse;
}

// Returns false if the text could not be written.
bool print(const std::string& text) {
  llvm::outs() << text;
  llvm::outs().flush();
  const std::error_code error = llvm::outs().error();
  llvm::outs().clear_error();
  if (error) fail("cannot write the report: " + error.message());
  return !error;
}

std::string render(const CommandLine& line, const Report& report) {
  Sources sources;
  switch (line.format) {
    case Format::json:
      return json_report(report);
    case Format::sarif:
      return sarif_report(report, sources);
    case Format::mermaid:
      return lane_diagram(report);
    case Format::text:
      break;
  }
  const bool in_colour = llvm::outs().has_colors() && !llvm::sys::Process::GetEnv("NO_COLOR");
  return line.lanes ? lane_table(report) : text_report(report, sources, in_colour);
}

class Run {
 public:
  explicit Run(const CommandLine& line) : line_(line), configuration_(line.configuration), selection_(line) {}

  ExitStatus run() {
    if (!selection_.error().empty()) return fail(selection_.error());
    if (selection_.has_empty_diff()) say("warning: the diff changes no line, so nothing can be reported");
    if (!line_.baseline.empty()) baseline_.emplace(line_.baseline);
    if (baseline_ && !baseline_->error().empty()) return fail(baseline_->error());
    database_ = load_database(line_.directory);
    Survey survey(line_, database_, configuration_);
    const IndexUpdate& update = survey.update();
    if (!update.error.empty()) return fail(update.error);
    tell_failures(update.failures, configuration_);
    summary_ = counted(update.selected.size() + update.failures.size(), "file") + " (" + std::to_string(update.parsed) +
               " parsed)";
    if (!update.index->left_out.empty()) summary_ += ", " + std::to_string(update.index->left_out.size()) + " left out";

    if (line_.index_only) return end_indexing(update);
    if (line_.explain) return explain_throw(survey, *line_.explain);
    if (!line_.dump.empty()) return dump(update);
    Report report = survey.report();
    if (!configuration_.errors().empty()) return fail(configuration_.errors().front());
    llvm::append_range(report.blind_spots, selection_.blind_spots(database_, update, configuration_));
    if (!line_.quiet) tell_libraries(*database_.tree, *update.index, report.root);
    summary_ += ", " + counted(report.analysis.handlers, "handler") + ", ";
    if (!line_.new_baseline.empty()) return accept(std::move(report));

    const std::vector<Finding> all = report.analysis.findings;
    const std::string left_aside = narrow(report.analysis, is_partial(update));
    if (line_.fix && !fix(*line_.fix, update, all, report)) return could_not_analyse;
    summary_ += counted(report.analysis.findings.size(), baseline_ ? "new finding" : "finding") + left_aside;
    return end(report);
  }

 private:
  ExitStatus end_indexing(const IndexUpdate& update) {
    const auto is_allowed = [&](const ParseFailure& failure) {
      return configuration_.for_file(failure.file).allows(Blindness::unparsed_files);
    };
    if (!std::ranges::all_of(update.failures, is_allowed) || !update.save_error.empty()) return could_not_analyse;
    if (!line_.quiet) say(summary_);
    return clean;
  }

  ExitStatus explain_throw(const Survey& survey, const PlaceArgument& place) {
    const Options& options = options_that_judge(place.path, survey.update(), configuration_);
    if (!configuration_.errors().empty()) return fail(configuration_.errors().front());
    const auto explanations = explain(workspace_of(survey.update()), options, place.path, place.line);
    if (explanations.empty()) {
      return fail("the analysed code has no throw or catch clause at " + place.path + ":" + std::to_string(place.line));
    }
    Sources sources;
    return print(explanation_report(survey.blank_report(), explanations, sources)) ? clean : could_not_analyse;
  }

  ExitStatus dump(const IndexUpdate& update) const {
    std::vector<std::string> errors;
    const NameList names(line_.dump, errors);
    if (!errors.empty()) return fail(errors.front());
    std::string text;
    for (const std::string& line : dump_summaries(workspace_of(update), names))
      text += printable(line) + "\n";
    if (text.empty()) return fail("'" + line_.dump + "' matches no function");
    return print(text) ? clean : could_not_analyse;
  }

  ExitStatus accept(Report report) {
    if (!report.is_complete()) {
      tell_limits(report, line_.quiet);
      return fail("no baseline is written from a run that could not look at everything");
    }
    if (const std::string error = write_baseline(line_.new_baseline, report.analysis.findings); !error.empty()) {
      return fail("cannot write " + line_.new_baseline + ": " + error);
    }
    summary_ += counted(report.analysis.findings.size(), "finding") + " written to " + line_.new_baseline;
    report.analysis.findings.clear();
    return end(report);
  }

  // Removes findings that are in the baseline or were not selected. Returns the text to add to the summary line.
  std::string narrow(Analysis& analysis, bool is_partial) {
    std::string words;
    if (baseline_) {
      words += ", " + std::to_string(baseline_->remove_known(analysis.findings)) + " in the baseline";
      // A baseline entry still counts as used if its finding has dropped to `possible`.
      baseline_->remove_known(analysis.hidden);
      const std::size_t gone = baseline_->unused_entries();
      if (gone > 0 && !is_partial) words += ", " + std::to_string(gone) + " gone from it";
    }
    const auto is_elsewhere = [&](const Finding& finding) { return !selection_.holds(finding); };
    std::erase_if(analysis.hidden, is_elsewhere);
    if (const std::size_t elsewhere = std::erase_if(analysis.findings, is_elsewhere); elsewhere > 0) {
      words += ", " + std::to_string(elsewhere) + " elsewhere";
    }
    if (!analysis.hidden.empty()) {
      words += "; " + counted(analysis.hidden.size(), "possible finding") +
               " hidden (set 'Confidence: possible' to see them)";
    }
    return words;
  }

  // Leaves in the report the findings that were not fixed, and those that the fixes caused. Returns false on failure.
  bool fix(FixKind kind, const IndexUpdate& before, const std::vector<Finding>& all, Report& report) {
    const Rewrite rewrite(report.analysis.findings, kind, before, *database_.tree);
    summary_ += std::to_string(rewrite.fixed()) + " fixed, ";
    if (rewrite.unfixable() > 0) {
      say("note: " + counted(rewrite.unfixable(), "finding") +
          " cannot have this fix, as in a macro's body, at a helper's or a library's call, or without twolane's "
          "headers");
    }
    if (rewrite.fixed() == 0) return true;
    const auto give_up = [&](const std::string& cause) {
      const std::string error = rewrite.undo();
      fail(cause + (error.empty() ? ", so no file is changed" : "; " + error));
      return false;
    };
    if (const std::string error = rewrite.apply(); !error.empty()) return give_up(error);
    Survey after(line_, database_, configuration_);
    if (!after.update().error.empty()) return give_up(after.update().error);
    if (after.update().failures.size() > before.failures.size()) {
      tell_failures(after.update().failures, configuration_);
      return give_up("the fixed code does not compile");
    }

    // The fixes have moved lines, so the findings that were filtered out are matched by their baseline key.
    const auto key_of = [](const Finding& one) {
      return std::tuple(one.position.file, one.function_name, one.check, one.subject);
    };
    std::map<decltype(key_of(all.front())), int> set_aside;
    for (const Finding& finding : all)
      ++set_aside[key_of(finding)];
    for (const Finding& finding : report.analysis.findings)
      --set_aside[key_of(finding)];
    report.analysis.findings = after.report().analysis.findings;
    std::erase_if(report.analysis.findings, [&](const Finding& finding) { return set_aside[key_of(finding)]-- > 0; });
    return true;
  }

  ExitStatus end(const Report& report) const {
    if (!print(render(line_, report))) return could_not_analyse;
    tell_limits(report, line_.quiet);
    if (!line_.quiet) say(summary_);
    if (!report.is_complete()) return could_not_analyse;
    return report.analysis.findings.empty() || line_.lanes || line_.exit_zero ? clean : has_findings;
  }

  const CommandLine& line_;
  Configuration configuration_;
  Selection selection_;
  std::optional<Baseline> baseline_;
  Database database_;
  std::string summary_;
};

}  // namespace
}  // namespace twolane::analyzer

int main(int argc, char** argv) {
  using namespace twolane::analyzer;
  const std::optional<CommandLine> line = read_command_line(argc, argv);
  return line ? Run(*line).run() : could_not_analyse;
}
