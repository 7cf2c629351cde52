#include "clangd/preamble.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Frontend/ChainedDiagnosticConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaConsumer.h>

#include "clangd/editor.hpp"
#include "clangd/quiet_errors.hpp"
#include "extract/catalog.hpp"
#include "extract/extract.hpp"
#include "model/paths.hpp"

namespace twolane::analyzer {
namespace {

// A preamble that had errors gets a declaration of this name. Completion hides it, because the name is reserved.
constexpr llvm::StringLiteral error_mark = "__twolane_preamble_has_errors";

bool is_of_runtime(const clang::Decl* decl) {
  const clang::NamespaceDecl* outermost = nullptr;
  for (const clang::DeclContext* scope = decl->getDeclContext(); scope; scope = scope->getParent()) {
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(scope)) outermost = space;
  }
  return outermost && outermost->getName() == "twolane";
}

// Whether one of `types` is, or is made from, a class that the rest of the file may yet define.
bool awaits_definition(llvm::ArrayRef<clang::QualType> types) {
  return llvm::any_of(types, [](clang::QualType type) {
    const clang::CXXRecordDecl* record =
        type.getNonReferenceType()->getPointeeOrArrayElementType()->getAsCXXRecordDecl();
    if (llvm::isa_and_nonnull<clang::ClassTemplateSpecializationDecl>(record)) {
      return awaits_definition(type_arguments(record));
    }
    return record && !record->hasDefinition();
  });
}

bool is_of_library(const clang::Decl* decl, OwnFiles& own_files) {
  return !own_files.hold(decl->getLocation(), decl->getASTContext().getSourceManager()) || is_of_runtime(decl);
}

bool can_instantiate_now(const clang::FunctionDecl* function, OwnFiles& own_files) {
  const clang::FunctionDecl* pattern = function ? function->getTemplateInstantiationPattern() : nullptr;
  if (!pattern || !pattern->isThisDeclarationADefinition() || !is_of_library(pattern, own_files)) return false;
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(function);
  return !awaits_definition(type_arguments(function->getTemplateSpecializationArgs())) &&
         !(method && awaits_definition(type_arguments(method->getParent())));
}

// A preamble leaves its templates to be instantiated again after every edit, and the bodies that we keep ask for many
// more. Those of libraries are done here, once. Stock clangd would not see their errors, so none is shown.
void instantiate_library_templates(clang::Sema& sema, OwnFiles& own_files) {
  const QuietErrors quiet(sema.getDiagnostics());
  decltype(sema.PendingInstantiations) left;
  while (!sema.PendingInstantiations.empty()) {
    const auto pending = sema.PendingInstantiations.front();
    sema.PendingInstantiations.pop_front();
    auto* function = llvm::dyn_cast<clang::FunctionDecl>(pending.first);
    if (can_instantiate_now(function, own_files)) {
      sema.InstantiateFunctionDefinition(pending.second, function);
    } else {
      left.push_back(pending);
    }
  }
  sema.PendingInstantiations = std::move(left);
}

// An open header may be included by what it includes, or by a precompiled header. Clang counts that as an error, which
// clangd does not show, and the rest of the preamble is whole.
class SelfInclusions : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level /*level*/, const clang::Diagnostic& diagnostic) override {
    if (diagnostic.getID() == clang::diag::err_pp_including_mainfile_in_preamble) ++NumErrors;
  }
};

class PreambleConsumer : public clang::SemaConsumer {
 public:
  PreambleConsumer(std::shared_ptr<const SourceTree> tree, clang::DiagnosticsEngine& engine)
      : tree_(std::move(tree)), own_files_(*tree_) {
    auto counter = std::make_unique<SelfInclusions>();
    self_inclusions_ = counter.get();
    engine.setClient(engine.ownsClient()
                         ? new clang::ChainedDiagnosticConsumer(engine.takeClient(), std::move(counter))
                         : new clang::ChainedDiagnosticConsumer(engine.getClient(), std::move(counter)));
  }

  void InitializeSema(clang::Sema& sema) override { sema_ = &sema; }

  // clangd skips every body in a header. The checks need the project's own, and no others.
  bool shouldSkipFunctionBody(clang::Decl* decl) override { return is_of_library(decl, own_files_); }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    clang::DiagnosticsEngine& engine = context.getDiagnostics();
    // The preamble is about to be written, and would pass the error on to the parse of the file.
    if (engine.getNumErrors() == self_inclusions_->getNumErrors()) engine.Reset(true);
    if (engine.hasUncompilableErrorOccurred()) {
      context.getTranslationUnitDecl()->addDecl(context.buildImplicitTypedef(context.IntTy, error_mark));
    } else if (sema_) {
      instantiate_library_templates(*sema_, own_files_);
    }
  }

 private:
  std::shared_ptr<const SourceTree> tree_;
  OwnFiles own_files_;
  const SelfInclusions* self_inclusions_;  // owned by the engine
  clang::Sema* sema_ = nullptr;
};

class PreamblePlugin : public clang::PluginASTAction {
 public:
  // Runs before the main action, so that the error mark exists when the preamble is written.
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>& /*arguments*/) override {
    return compiler.getLangOpts().CPlusPlus && compiler.getPreprocessorOpts().GeneratePreamble;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef file) override {
    llvm::SmallString<256> path(file);
    compiler.getFileManager().makeAbsolutePath(path);
    const auto directory = compiler.getVirtualFileSystem().getCurrentWorkingDirectory();
    return std::make_unique<PreambleConsumer>(
        Editor::of_process().project_of(canonical_path(path.str().str()), directory ? *directory : "").tree,
        compiler.getDiagnostics());
  }
};

const clang::FrontendPluginRegistry::Add<PreamblePlugin> registration("twolane-preamble",
                                                                      "Keeps the bodies in the project's headers.");

}  // namespace

bool preamble_has_errors(clang::ASTContext& context) {
  return !context.getTranslationUnitDecl()->lookup(&context.Idents.get(error_mark)).empty();
}

}  // namespace twolane::analyzer
