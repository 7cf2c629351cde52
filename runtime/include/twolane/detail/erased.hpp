#pragma once

#include <utility>

namespace twolane::detail {

/// Owns an object of any type, move-only ones included.
class Erased {
 public:
  Erased() = default;
  template <class T>
  explicit Erased(T* object)
      : object_(static_cast<void*>(object)), destroy_([](void* owned) { delete static_cast<T*>(owned); }) {}
  Erased(Erased&& other) noexcept : object_(std::exchange(other.object_, nullptr)), destroy_(other.destroy_) {}
  Erased& operator=(Erased&& other) noexcept {
    std::swap(object_, other.object_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Erased() {
    if (object_ != nullptr) destroy_(object_);
  }

  void* get() const noexcept { return object_; }

 private:
  void* object_ = nullptr;
  void (*destroy_)(void*) = nullptr;
};

}  // namespace twolane::detail
