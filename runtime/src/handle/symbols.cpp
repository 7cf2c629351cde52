#include "handle/symbols.hpp"

#include <dlfcn.h>

#ifdef TWOLANE_HAS_LIBBACKTRACE
#include <backtrace.h>
#endif

namespace twolane::detail {

std::vector<StackFrame> frames_at(std::uintptr_t address) {
  using Frames = std::vector<StackFrame>;
  Frames frames;
  Dl_info loaded{};
  dladdr(reinterpret_cast<void*>(address), &loaded);  // NOLINT(performance-no-int-to-ptr)
  std::string symbol = loaded.dli_sname != nullptr ? loaded.dli_sname : "";

#ifdef TWOLANE_HAS_LIBBACKTRACE
  const auto ignore_error = [](void*, const char*, int) {};
  // It describes the process, and libbacktrace has no way to free it.
  static backtrace_state* const state = backtrace_create_state(nullptr, /*threaded=*/1, ignore_error, nullptr);
  const auto add_frame = [](void* into, std::uintptr_t, const char* file, int line, const char* function) {
    if (file != nullptr) static_cast<Frames*>(into)->push_back({function != nullptr ? function : "", file, line});
    return 0;
  };
  const auto set_symbol = [](void* into, std::uintptr_t, const char* name, std::uintptr_t, std::uintptr_t) {
    if (name != nullptr) *static_cast<std::string*>(into) = name;
  };
  if (state != nullptr) {
    backtrace_pcinfo(state, address, add_frame, ignore_error, &frames);
    backtrace_syminfo(state, address, set_symbol, ignore_error, &symbol);
  }
#endif

  if (frames.empty()) frames.emplace_back();
  // The debug information names a local function without its scope.
  if (!symbol.empty()) frames.back().function = symbol;
  for (StackFrame& frame : frames) {
    frame.binary = loaded.dli_fname != nullptr ? loaded.dli_fname : "";
    frame.offset = address - reinterpret_cast<std::uintptr_t>(loaded.dli_fbase);
  }
  return frames;
}

}  // namespace twolane::detail
