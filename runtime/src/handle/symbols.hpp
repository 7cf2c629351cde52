#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace twolane::detail {

/// One call in a stack. What the binary does not say is empty.
struct StackFrame {
  /// Mangled.
  std::string function = {};
  std::string file = {};
  int line = 0;
  /// The path of the program or shared library, and the call's offset in it.
  std::string binary = {};
  std::uintptr_t offset = 0;
};

/// The frames at an address of this process, innermost first: several where calls were inlined. The first use reads
/// the debug information.
std::vector<StackFrame> frames_at(std::uintptr_t address);

}  // namespace twolane::detail
