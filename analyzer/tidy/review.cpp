#include "tidy/review.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

void tell_limits(const Overlay::Result& joined, const Options& options, const Host& host) {
  if (!host.notify) return;
  for (const std::string& problem : joined.problems)
    host.notify(problem);
  if (!joined.directory.empty()) return;
  const std::string advice = "run 'twolane-check -p <build directory>' first, to index the whole program";
  if (!joined.analysis.unseen.empty()) {
    const UnseenCall& first = joined.analysis.unseen.front();
    host.notify(std::string(unseen_code_notice) + " (" + (first.callee.empty() ? "" : "'" + first.callee + "', ") +
                first.position.file + ":" + std::to_string(first.position.line) + "); " + advice);
  }
  if (options.report_unheard && options.is_on(Check::unheard_rejection)) {
    host.notify("twolane-unheard-rejection cannot work on one file; " + advice);
  }
}

}  // namespace

std::vector<std::string> index_directories(const Host& host, const std::string& file,
                                           const std::string& working_directory) {
  std::vector<std::string> directories;
  if (host.index_directories) directories = host.index_directories(file);
  for (std::string& usual : Overlay::usual_directories(file, working_directory)) {
    if (!llvm::is_contained(directories, usual)) directories.push_back(std::move(usual));
  }
  return directories;
}

std::vector<Finding> findings_in(const Subject& subject, Host& host) {
  const std::shared_ptr<const Unit>& unit = subject.unit;
  Overlay::Result joined = host.overlay.review(unit, index_directories(host, unit->file, subject.working_directory),
                                               host.stale_units, subject.options);
  tell_limits(joined, subject.options, host);

  std::unordered_set<Id> own_functions;
  for (const auto& function : unit->functions)
    own_functions.insert(function->id);
  Sources sources;
  sources.assume(unit->file, subject.text);
  std::vector<Finding> findings;
  for (Finding& finding : joined.analysis.findings) {
    const bool is_here =
        finding.position.file == unit->file ||
        (own_functions.contains(finding.function) && llvm::is_contained(unit->files, finding.position.file));
    // The host sees to a NOLINT on the finding's own line, in a buffer that may not be saved.
    const auto is_silenced = [&](const Position& other) { return sources.silences(other, finding.check); };
    if (is_here && llvm::none_of(finding.also_at, is_silenced)) findings.push_back(std::move(finding));
  }
  return findings;
}

void Review::run(clang::ASTContext& context) {
  context_ = &context;
  if (host_->find) {
    findings_ = host_->find(*this, context);
  } else if (const std::optional<Subject> subject = summarise()) {
    findings_ = findings_in(*subject, *host_);
  }
}

std::optional<Subject> Review::summarise() {
  const clang::SourceManager& sources = context_->getSourceManager();
  Extraction extraction = extract(*context_, SourceTree("", {path_of(sources.getMainFileID(), sources)}));
  if (extraction.has_errors) return std::nullopt;
  expressions_ = std::move(extraction.expressions);
  files_ = std::move(extraction.files);
  const auto working = sources.getFileManager().getVirtualFileSystem().getCurrentWorkingDirectory();
  return Subject{std::make_shared<const Unit>(std::move(extraction.unit)),
                 sources.getBufferData(sources.getMainFileID()).str(), working ? *working : "", options_};
}

clang::SourceLocation Review::locate(const Position& position) {
  clang::SourceManager& sources = context_->getSourceManager();
  const auto [entry, is_new] = files_.try_emplace(id_of(position.file));
  if (is_new) {
    if (const auto file = sources.getFileManager().getOptionalFileRef(position.file)) {
      // Asking whether it is loaded already would read every location of an editor's preamble, after each edit.
      entry->second = sources.createFileID(*file, {}, clang::SrcMgr::C_User);
    }
  }
  return sources.translateLineCol(entry->second, position.line, position.column);
}

const clang::Expr* Review::expression_at(const Position& position) const {
  const auto found = expressions_.find({id_of(position.file), position.line, position.column});
  return found == expressions_.end() ? nullptr : found->second;
}

}  // namespace twolane::analyzer
