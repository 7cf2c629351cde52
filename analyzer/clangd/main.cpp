// twolane-clangd: clangd's own main, with the checks linked in.
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>

#include <cstdio>
#include <cstdlib>

#include "clangd/editor.hpp"

// The real one needs gRPC.
std::unique_ptr<clang::clangd::SymbolIndex> clang::clangd::remote::getClient(llvm::StringRef address,
                                                                             llvm::StringRef /*project_root*/) {
  twolane::analyzer::Editor::of_process().notify(
      {twolane::analyzer::Notice::Kind::bad_setting,
       "twolane-clangd has no remote index, so " + address.str() + " is not used"});
  return nullptr;
}

namespace twolane::analyzer {

using clang::clangd::Transport;

std::string clangd_features() TWOLANE_ORIGINAL(TWOLANE_SYMBOL_FEATURE_STRING);
std::string features() TWOLANE_STAND_IN(TWOLANE_SYMBOL_FEATURE_STRING);
void clangd_construct_server(void* server, Transport& transport, const void* file_system, const void* options)
    TWOLANE_ORIGINAL(TWOLANE_SYMBOL_SERVER_CONSTRUCTOR);
void construct_server(void* server, Transport& transport, const void* file_system, const void* options)
    TWOLANE_STAND_IN(TWOLANE_SYMBOL_SERVER_CONSTRUCTOR);

// Shown by --version and in the editor, where it tells a user which clangd is running.
std::string features() {
  const std::string stock = clangd_features();
  const auto [before, after] = llvm::StringRef(stock).split("+grpc");
  return (before + after + "+twolane-" TWOLANE_VERSION).str();
}

void construct_server(void* server, Transport& transport, const void* file_system, const void* options) {
  clangd_construct_server(server, Editor::of_process().connect(transport), file_system, options);
}

namespace {

// clangd looks for the compiler's own headers beside its binary, and ours is not installed beside LLVM's.
void default_to_llvm_resources() {
  auto* flag = static_cast<llvm::cl::opt<std::string>*>(llvm::cl::getRegisteredOptions().lookup("resource-dir"));
  if (flag && llvm::sys::fs::is_directory(TWOLANE_CLANG_RESOURCE_DIR)) flag->setValue(TWOLANE_CLANG_RESOURCE_DIR);
}

}  // namespace
}  // namespace twolane::analyzer

int main(int argc, char** argv) {
  twolane::analyzer::default_to_llvm_resources();
  const int status = clang::clangd::clangdMain(argc, argv);
  llvm::outs().flush();
  llvm::errs().flush();
  std::fflush(nullptr);
  // A refresh of the index may still be parsing, so LLVM's static objects must not be destroyed.
  std::_Exit(status);
}
