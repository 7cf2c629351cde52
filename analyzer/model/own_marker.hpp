#pragma once

#include <llvm/Support/FileSystem.h>

#include "model/paths.hpp"

namespace twolane::analyzer {

// The file, in `folder` or above it, by which a project says that all below is its own code. Empty if there is none.
inline std::string own_marker_for(const std::string& folder) {
  for (const std::string& above : folders_above(folder + "/file")) {
    if (std::string marker = above + "/.twolane-own"; llvm::sys::fs::is_regular_file(marker)) return marker;
  }
  return {};
}

}  // namespace twolane::analyzer
