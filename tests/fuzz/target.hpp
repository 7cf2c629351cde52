#pragma once

// What each fuzz target defines. libFuzzer's entry points are in target.cpp.

#include <string>
#include <string_view>
#include <vector>

namespace twolane::fuzz {

/// Well-formed inputs to start from. They are made here, so that they follow a change of format.
std::vector<std::string> seeds();
/// A fault is a sanitizer's report, or an exception that leaves this.
void run(std::string_view input);

/// Throws unless the condition holds.
void require(bool condition, const char* what);

}  // namespace twolane::fuzz
