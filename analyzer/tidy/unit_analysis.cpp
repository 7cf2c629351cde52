#include "tidy/unit_analysis.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace twolane::analyzer {

void UnitAnalysis::run(clang::ASTContext& context) {
  context_ = &context;
  outcome_ = host_.check(*this);
}

bool UnitAnalysis::compiles() const { return !context_->getDiagnostics().hasUncompilableErrorOccurred(); }

std::string UnitAnalysis::file() const {
  const clang::SourceManager& sources = context_->getSourceManager();
  return path_of(sources.getMainFileID(), sources);
}

std::string_view UnitAnalysis::text() const {
  const clang::SourceManager& sources = context_->getSourceManager();
  return sources.getBufferData(sources.getMainFileID());
}

std::string UnitAnalysis::working_directory() const {
  const auto directory =
      context_->getSourceManager().getFileManager().getVirtualFileSystem().getCurrentWorkingDirectory();
  return directory ? *directory : "";
}

std::optional<ParsedFile> UnitAnalysis::summarise(const SourceTree& tree) {
  Extraction extraction = extract(*context_, tree);
  if (extraction.has_errors) return std::nullopt;
  expressions_ = std::move(extraction.expressions);
  files_ = std::move(extraction.files);
  // Diagnostics in system headers are hidden, and a precompiled header marks project headers as such. `locate` loads
  // those again.
  const clang::SourceManager& sources = context_->getSourceManager();
  std::erase_if(files_, [&](const auto& file) {
    return file.second != sources.getMainFileID() &&
           sources.isInSystemHeader(sources.getLocForStartOfFile(file.second));
  });
  return ParsedFile{std::make_shared<const Unit>(std::move(extraction.unit)), std::string(text()), "", options_};
}

clang::SourceLocation UnitAnalysis::locate(const Position& position) {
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

const clang::Expr* UnitAnalysis::expression_at(const Position& position) const {
  const auto found = expressions_.find({id_of(position.file), position.line, position.column});
  return found == expressions_.end() ? nullptr : found->second;
}

}  // namespace twolane::analyzer
