#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <typeinfo>

namespace twolane::detail {

/// While it lives, records the stack at each throw on its thread, except for a `DomainError`. By the time of a catch
/// the stack is gone, so this is done within the throw, by interposing the C++ runtime's `__cxa_throw`. That symbol is
/// weak: where the program has another, as with a static libstdc++, nothing is recorded.
class ThrowRecorder {
 public:
  /// Frames outside `frame`, an address from `__builtin_frame_address`, are left out.
  explicit ThrowRecorder(const void* frame) noexcept;
  ThrowRecorder(const ThrowRecorder&) = delete;
  ThrowRecorder& operator=(const ThrowRecorder&) = delete;
  ~ThrowRecorder();

  /// Addresses within the calls, innermost first. Empty when this thread's recorder has not seen that throw.
  /// `object` is the whole thrown object, or null for the latest of that type.
  static std::span<const std::uintptr_t> stack_of(const void* object, const std::type_info& type) noexcept;

  /// `thrower` is the return address of the throw. Frames within it are left out.
  static void on_throw(void* object, const std::type_info& type, const void* thrower) noexcept;

 private:
  struct Throw {
    const void* object;
    const std::type_info* type;
    std::size_t depth;
    std::array<std::uintptr_t, 48> calls;
  };

  const void* frame_;
  ThrowRecorder* outer_;
  std::size_t count_ = 0;
  /// The latest ones: clean-up code may throw and catch others. Not initialised, so that a success costs nothing.
  std::array<Throw, 8> throws_;
};

}  // namespace twolane::detail
