#include "clangd/editor.hpp"

#include <llvm/Support/CommandLine.h>

#include <thread>

#include "clangd/preamble.hpp"
#include "clangd/presentation.hpp"
#include "clangd/quiet_errors.hpp"
#include "rules/sources.hpp"
#include "tidy/unit_analysis.hpp"

#include <clang/AST/ASTContext.h>

namespace twolane::analyzer {

Editor& Editor::of_process() {
  static auto* const editor = new Editor;
  return *editor;
}

Editor::Editor()
    : connection_({.database_named =
                       [this](const std::string& directory) {
                         const std::scoped_lock lock(mutex_);
                         initialized_directory_ = directory;
                       },
                   .saved = [this] { keeper_.saved(); },
                   .closed = [this](const std::string& file) { open_files_.forget(file); }}),
      keeper_(databases_,
              {.parsing = [this](std::size_t number, std::size_t total,
                                 const std::string& /*file*/) { connection_.show_progress(number - 1, total); },
               .done = [this] { connection_.end_progress(); },
               .notify = [this](const Notice& notice) { notify(notice); }}),
      open_files_({.outdated = [this](const std::string& file) { connection_.rebuild(file); },
                   .notify = [this](const Notice& notice) { notify(notice); }}) {}

clang::clangd::Transport& Editor::connect(clang::clangd::Transport& transport) {
  connection_.attach(transport);
  std::thread([this] { keeper_.run(); }).detach();
  std::thread([this] { open_files_.run(); }).detach();
  return connection_;
}

Host::Outcome Editor::check(UnitAnalysis& unit) {
  // clangd would drop them as errors of the checks, which have no location.
  for (const std::string& error : unit.option_errors())
    notify({Notice::Kind::bad_setting, error});
  const std::string file = unit.file();
  const Project project = project_of(file, unit.working_directory());
  if (!project.directory.empty()) keeper_.keep(project.directory);
  if (preamble_has_errors(unit.context())) return {};

  // While a changed header waits for its new preamble, reading its text is an error, which is not the user's.
  const QuietErrors errors(unit.context().getDiagnostics());
  std::optional<ParsedFile> parsed = unit.summarise(*project.tree);
  if (!parsed || errors.has_any()) return {};
  parsed->directory = project.directory;
  std::vector<Finding> findings = shown_in(file, open_files_.check(std::move(*parsed)));
  // Reporting reads the text at each position, so it is read here first.
  for (const Finding& finding : findings) {
    for (const Note& note : finding.notes)
      unit.locate(note.position);
  }
  return {std::move(findings), {}};
}

Editor::Project Editor::project_of(const std::string& file, const std::string& working_directory) {
  std::vector<std::string> directories = usual_database_directories(file, working_directory);
  if (std::string named = named_directory(); !named.empty()) directories.insert(directories.begin(), std::move(named));
  if (const auto database = databases_.serving(file, directories)) return {database->directory, database->tree};
  return {"", std::make_shared<const SourceTree>("", std::vector{file})};
}

std::string Editor::named_directory() {
  const auto* flag =
      static_cast<llvm::cl::opt<std::string>*>(llvm::cl::getRegisteredOptions().lookup("compile-commands-dir"));
  const std::scoped_lock lock(mutex_);
  return initialized_directory_.empty() && flag ? flag->getValue() : initialized_directory_;
}

// Every edit produces the same notices again, which would annoy the user. Those that many files cause are shown once.
void Editor::notify(const Notice& notice) {
  std::unique_lock lock(mutex_);
  if (!said_.insert(notice.text).second) return;
  const bool is_shown = shown_kinds_.insert(notice.kind).second || notice.kind == Notice::Kind::bad_setting;
  lock.unlock();
  connection_.tell(is_shown ? Connection::Audience::user : Connection::Audience::log,
                   "twolane: " + printable(notice.text));
}

}  // namespace twolane::analyzer
