#include "indexer/parser.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace twolane::analyzer {
namespace {

using namespace clang;

constexpr std::size_t most_errors = 3;

class ErrorCollector : public DiagnosticConsumer {
 public:
  void BeginSourceFile(const LangOptions& /*language*/, const Preprocessor* /*preprocessor*/) override {
    is_parsing_ = true;
  }

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic& diagnostic) override {
    std::vector<std::string>& errors = is_parsing_ ? in_source_ : in_command_;
    if (level < DiagnosticsEngine::Error || errors.size() >= most_errors) return;
    llvm::SmallString<256> text;
    if (diagnostic.getLocation().isValid() && diagnostic.hasSourceManager()) {
      const SourceManager& sources = diagnostic.getSourceManager();
      text = sources.getFileLoc(diagnostic.getLocation()).printToString(sources) + ": ";
    }
    diagnostic.FormatDiagnostic(text);
    errors.push_back(text.str().str());
  }

  // Errors in the command line count only when they kept the parse from starting: most are flags that only GCC knows.
  const std::vector<std::string>& errors() const { return is_parsing_ ? in_source_ : in_command_; }

 private:
  bool is_parsing_ = false;
  std::vector<std::string> in_command_;
  std::vector<std::string> in_source_;
};

// What the consumer works with, and where it leaves its result.
struct ParseContext {
  const SourceTree& tree;
  const Inspector& inspect;
  std::optional<IndexEntry>& entry;
};

class Summarising : public ASTConsumer {
 public:
  Summarising(const ParseContext& parse, const Preprocessor& preprocessor)
      : parse_(parse), preprocessor_(preprocessor), own_files_(parse.tree) {}

  // Only a template of a library can lead back into the project, so the library's other bodies need no parsing.
  bool shouldSkipFunctionBody(Decl* decl) override {
    return !decl->isTemplated() && !own_files_.hold(decl->getLocation(), decl->getASTContext().getSourceManager());
  }

  void HandleTranslationUnit(ASTContext& context) override {
    Extraction extraction = extract(context, parse_.tree);
    if (extraction.has_errors) return;
    if (parse_.inspect) parse_.inspect(context, preprocessor_, extraction);
    IndexEntry& entry = parse_.entry.emplace();
    entry.unit = std::move(extraction.unit);
    // The bytes that were parsed, and not the file's: it may have been saved again meanwhile.
    const SourceManager& sources = context.getSourceManager();
    for (const auto& [file, content] : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end())) {
      const auto bytes = content->getBufferDataIfLoaded();
      if (!bytes) continue;
      llvm::SmallString<256> path(file.getName());
      sources.getFileManager().makeAbsolutePath(path);
      entry.inputs.push_back(std::make_shared<const Input>(Input{path.str().str(), id_of(*bytes)}));
    }
    llvm::sort(entry.inputs, [](const auto& left, const auto& right) { return left->path < right->path; });
  }

 private:
  ParseContext parse_;
  const Preprocessor& preprocessor_;
  OwnFiles own_files_;
};

class SummariseAction : public ASTFrontendAction {
 public:
  explicit SummariseAction(const ParseContext& parse) : parse_(parse) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, llvm::StringRef /*file*/) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<Summarising>(parse_, compiler.getPreprocessor());
  }

 private:
  ParseContext parse_;
};

}  // namespace

Parsed parse(const Job& job, const SourceTree& tree, const Inspector& inspect) {
  // A file system of its own, because the process's working directory is shared by all threads.
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk(llvm::vfs::createPhysicalFileSystem().release());
  if (const std::error_code error = disk->setCurrentWorkingDirectory(job.directory)) {
    return {std::nullopt, {"cannot enter " + job.directory + ": " + error.message()}};
  }
  if (!disk->exists(job.file)) return {std::nullopt, {"the file does not exist; if it is generated, build first"}};
  const auto files = llvm::makeIntrusiveRefCnt<FileManager>(FileSystemOptions{}, disk);

  Parsed parsed;
  ErrorCollector errors;
  tooling::ToolInvocation invocation(
      job.arguments, std::make_unique<SummariseAction>(ParseContext{tree, inspect, parsed.entry}), files.get());
  invocation.setDiagnosticConsumer(&errors);
  const bool succeeded = invocation.run();
  parsed.errors = errors.errors();
  if (!succeeded || !parsed.errors.empty()) parsed.entry.reset();
  if (parsed.entry) {
    parsed.entry->sources = job.sources;
    parsed.entry->object_directory = job.object_directory;
  }
  return parsed;
}

}  // namespace twolane::analyzer
