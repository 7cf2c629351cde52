#pragma once

#include <span>
#include <string>
#include <vector>

#include "handle/symbols.hpp"
#include "policy/exception_view.hpp"

namespace twolane::detail {

/// As `Report::thrown_at` and `Report::stack`.
struct ThrowSite {
  std::string place = {};
  std::string stack = {};
  /// The place is a file and a line.
  bool has_line = false;
  /// Stands for `stack` where the exception knows its own place. The first naming of a frame reads the debug
  /// information of the whole process, so it is left until someone needs the names.
  std::vector<std::uintptr_t> unnamed_stack = {};
};

/// Call it on the thread, and within the `ThrowRecorder`, of the throw.
ThrowSite site_of(const Thrown& thrown);

std::string stack_text(std::span<const std::uintptr_t> unnamed_stack);

/// The place is the innermost frame of the program's own code, since `map::at` and its like throw on a caller's behalf.
ThrowSite site_of(std::vector<StackFrame> frames);

}  // namespace twolane::detail
