#include "model/summary.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/xxhash.h>

#include <array>

namespace twolane::analyzer {

Id id_of(std::string_view text) { return llvm::xxh3_64bits(llvm::StringRef(text)); }

Id combine(Id first, Id second) {
  const std::array<Id, 2> both{first, second};
  return id_of({reinterpret_cast<const char*>(both.data()), sizeof both});
}

std::string_view Symbol::last_name() const {
  // An operator's own name may hold anything.
  const auto colons = name.rfind("::", name.find("operator"));
  return std::string_view(name).substr(colons == std::string::npos ? 0 : colons + 2);
}

}  // namespace twolane::analyzer
