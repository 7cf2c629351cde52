#pragma once

#include <istream>
#include <memory>
#include <string>

namespace twolane::tool {

/// A file that the operator names, or standard input for "-". It can be read more than once, so a pipe's content is
/// kept in memory. Throws `Failure`.
std::unique_ptr<std::istream> open_input(const std::string& path);

}  // namespace twolane::tool
