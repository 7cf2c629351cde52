#include "handle/throw_recorder.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <unwind.h>

#include <utility>

#include <twolane/errors.hpp>

namespace twolane::detail {
namespace {

thread_local ThrowRecorder* active_recorder = nullptr;

bool is_domain_error([[maybe_unused]] void* object, const std::type_info& type) {
#ifdef __GLIBCXX__
  // The same test as a catch clause makes, so it is true for subclasses too.
  return typeid(DomainError).__do_catch(&type, &object, 1);
#else
  return type == typeid(DomainError);
#endif
}

struct Unwinding {
  std::uintptr_t thrower;
  std::uintptr_t outermost;
  std::span<std::uintptr_t> calls;
  std::size_t depth = 0;
};

_Unwind_Reason_Code note_call(_Unwind_Context* context, void* state) {
  Unwinding& unwinding = *static_cast<Unwinding*>(state);
  if (_Unwind_GetCFA(context) > unwinding.outermost || unwinding.depth == unwinding.calls.size()) {
    return _URC_END_OF_STACK;
  }
  if (unwinding.depth == 0 && _Unwind_GetIP(context) != unwinding.thrower) return _URC_NO_REASON;
  // A return address may already belong to the next line.
  unwinding.calls[unwinding.depth++] = _Unwind_GetIP(context) - 1;
  return _URC_NO_REASON;
}

}  // namespace

ThrowRecorder::ThrowRecorder(const void* frame) noexcept
    : frame_(frame), outer_(std::exchange(active_recorder, this)) {}

ThrowRecorder::~ThrowRecorder() { active_recorder = outer_; }

std::span<const std::uintptr_t> ThrowRecorder::stack_of(const void* object, const std::type_info& type) noexcept {
  if (active_recorder == nullptr) return {};
  const auto& throws = active_recorder->throws_;
  const std::size_t count = active_recorder->count_;
  for (std::size_t age = 1; age <= count && age <= throws.size(); ++age) {
    const Throw& seen = throws[(count - age) % throws.size()];
    if (*seen.type == type && (object == nullptr || seen.object == object)) return {seen.calls.data(), seen.depth};
  }
  return {};
}

void ThrowRecorder::on_throw(void* object, const std::type_info& type, const void* thrower) noexcept {
  ThrowRecorder* const recorder = active_recorder;
  if (recorder == nullptr || is_domain_error(object, type)) return;
  Throw& seen = recorder->throws_[recorder->count_++ % recorder->throws_.size()];
  Unwinding unwinding{reinterpret_cast<std::uintptr_t>(thrower), reinterpret_cast<std::uintptr_t>(recorder->frame_),
                      seen.calls};
  _Unwind_Backtrace(note_call, &unwinding);
  seen.object = object;
  seen.type = &type;
  seen.depth = unwinding.depth;
}

/// A static libstdc++ has this in the same object file as its `__cxa_throw`, which is then linked and replaces ours.
[[gnu::used]] const auto links_the_runtimes_throw = &abi::__cxa_rethrow;

// It is not marked as never returning, which lets its last call be a jump that leaves no frame to unwind.
[[gnu::weak, gnu::visibility("default")]] void recording_throw(void* object, std::type_info* type,
                                                               void (*destroy)(void*)) asm("__cxa_throw");

void recording_throw(void* object, std::type_info* type, void (*destroy)(void*)) {
  static const auto real = [] {
    // In a shared library, the C++ runtime may come before us in the search order.
    void* next = dlsym(RTLD_NEXT, "__cxa_throw");
    return reinterpret_cast<decltype(&recording_throw)>(next != nullptr ? next : dlsym(RTLD_DEFAULT, "__cxa_throw"));
  }();
  ThrowRecorder::on_throw(object, *type, __builtin_return_address(0));
  real(object, type, destroy);
}

}  // namespace twolane::detail
