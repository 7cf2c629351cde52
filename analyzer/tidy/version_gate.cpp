// clang-tidy loads a module built for another LLVM without complaint, lists its checks, finds nothing and exits 0,
// so a CI job would always pass. This stops the process instead, before any other code of the module runs.
#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>

#include <cstdio>
#include <cstdlib>

namespace {

[[gnu::constructor(101)]] void refuse_other_llvm() {
  using GetVersion = void (*)(unsigned*, unsigned*, unsigned*);
  unsigned major = 0;
  if (void* get_version = dlsym(RTLD_DEFAULT, "LLVMGetVersion")) {
    reinterpret_cast<GetVersion>(get_version)(&major, nullptr, nullptr);
  }
  if (major == LLVM_VERSION_MAJOR) return;
  std::fprintf(stderr, "twolane: error: this module was built for LLVM %d, but was loaded into ", LLVM_VERSION_MAJOR);
  if (major == 0) {
    std::fputs("an older or unknown one", stderr);
  } else {
    std::fprintf(stderr, "LLVM %u", major);
  }
  std::fprintf(stderr, "; run clang-tidy-%d, or build the module with the matching Clang_DIR\n", LLVM_VERSION_MAJOR);
  std::_Exit(2);
}

}  // namespace
