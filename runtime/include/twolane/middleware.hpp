#pragma once

#include <cstddef>

#include <twolane/context.hpp>

namespace twolane {

/// What middleware calls to run the rest of an attempt: the middleware inside it, and then the handler.
class Next {
 public:
  Next(Context& context, std::size_t depth) noexcept : context_(&context), depth_(depth) {}

  /// Lets their exceptions propagate. What they sent or published through the `Context` is then discarded.
  void operator()() const;

 private:
  Context* context_;
  std::size_t depth_;
};

}  // namespace twolane
