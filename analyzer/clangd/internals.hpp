// The clangd internals that twolane-clangd uses. LLVM ships clangd's archives but not its headers, so these
// declarations must agree with them. The linker checks names and parameters; results, and the order of virtual
// functions, are checked only by tests/lsp.
#pragma once

#include <llvm/Support/JSON.h>

// The functions that we replace with the linker's --wrap. CMakeLists.txt reads these lines.
// clang-format off
#define TWOLANE_SYMBOL_FEATURE_STRING "_ZN5clang6clangd13featureStringB5cxx11Ev"
#define TWOLANE_SYMBOL_IS_FAST_TIDY_CHECK "_ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE"
#define TWOLANE_SYMBOL_SERVER_CONSTRUCTOR "_ZN5clang6clangd15ClangdLSPServerC1ERNS0_9TransportERKNS0_12ThreadsafeFSERKNS1_7OptionsE"
#define TWOLANE_SYMBOL_TIDY_OPTIONS "_ZN5clang6clangd21getTidyOptionsForFileEN4llvm12function_refIFvRNS_4tidy16ClangTidyOptionsENS1_9StringRefEEEES6_"
// clang-format on

#define TWOLANE_ORIGINAL(symbol) __asm__("__real_" symbol)
#define TWOLANE_STAND_IN(symbol) __asm__("__wrap_" symbol)

// NOLINTBEGIN(readability-identifier-naming): the names are clangd's.
namespace clang::clangd {

int clangdMain(int argc, char** argv);

class Transport {
 public:
  class MessageHandler {
   public:
    virtual ~MessageHandler() = default;
    // Each returns false to end the loop.
    virtual bool onNotify(llvm::StringRef method, llvm::json::Value params) = 0;
    virtual bool onCall(llvm::StringRef method, llvm::json::Value params, llvm::json::Value id) = 0;
    virtual bool onReply(llvm::json::Value id, llvm::Expected<llvm::json::Value> result) = 0;
  };

  virtual ~Transport() = default;
  virtual void notify(llvm::StringRef method, llvm::json::Value params) = 0;
  virtual void call(llvm::StringRef method, llvm::json::Value params, llvm::json::Value id) = 0;
  virtual void reply(llvm::json::Value id, llvm::Expected<llvm::json::Value> result) = 0;
  virtual llvm::Error loop(MessageHandler& handler) = 0;
};

// Only ever a null pointer here.
class SymbolIndex {
 public:
  virtual ~SymbolIndex() = default;
};

namespace remote {
std::unique_ptr<SymbolIndex> getClient(llvm::StringRef address, llvm::StringRef project_root);
}

}  // namespace clang::clangd
// NOLINTEND(readability-identifier-naming)
