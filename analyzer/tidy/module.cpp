// The entry point for `clang-tidy -load`.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/FileManager.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "extract/extract.hpp"
#include "model/paths.hpp"
#include "rules/sources.hpp"
#include "tidy/compat.hpp"
#include "tidy/module_host.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace twolane::analyzer {
namespace {

// Taken as the module loads: clang-tidy later moves into each file's build directory.
const std::string launch_directory = canonical_path(".");

// LLVM's registries make objects with no arguments, so those find the host here.
ModuleHost& host() {
  static ModuleHost of_process(launch_directory);
  return of_process;
}

class Module : public clang::tidy::ClangTidyModule {
 public:
  void addCheckFactories(clang::tidy::ClangTidyCheckFactories& factories) override {
    register_checks(factories, host());
  }

  clang::tidy::ClangTidyOptions getModuleOptions() override {
    clang::tidy::ClangTidyOptions defaults;
    defaults.Checks = "twolane-*";
    return defaults;
  }
};

// A check that is off is never made, and cannot say so. A plugin runs on every file all the same.
class UncheckedFileGuard : public clang::ASTConsumer {
 public:
  void HandleTranslationUnit(clang::ASTContext& context) override {
    const clang::SourceManager& sources = context.getSourceManager();
    const auto directory = sources.getFileManager().getVirtualFileSystem().getCurrentWorkingDirectory();
    clang::DiagnosticsEngine& engine = context.getDiagnostics();
    for (const std::string& error :
         host().errors_if_unchecked(path_of(sources.getMainFileID(), sources), directory ? *directory : "")) {
      // The diagnostic of `#error`, which takes any text. clang-tidy 22 crashes on a custom one that it did not make.
      engine.Report(clang::diag::err_pp_hash_error) << "twolane: " + printable(error);
    }
  }
};

class GuardPlugin : public clang::PluginASTAction {
 public:
  ActionType getActionType() override { return AddAfterMainAction; }

  // The indexer's own parses run plugins too, and they skip bodies.
  bool ParseArgs(const clang::CompilerInstance& compiler, const std::vector<std::string>& /*arguments*/) override {
    return compiler.getLangOpts().CPlusPlus && !compiler.getFrontendOpts().SkipFunctionBodies;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    return std::make_unique<UncheckedFileGuard>();
  }
};

const clang::tidy::ClangTidyModuleRegistry::Add<Module> registration("twolane-module",
                                                                     "Exception discipline for message handlers.");
const clang::FrontendPluginRegistry::Add<GuardPlugin> guard("twolane-guard", "Fails when the checks are off unasked.");

}  // namespace
}  // namespace twolane::analyzer
