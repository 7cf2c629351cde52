#include "target.hpp"

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

void twolane::fuzz::require(bool condition, const char* what) {
  if (!condition) throw std::logic_error(what);
}

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.

/// Writes the seeds into the folder that TWOLANE_FUZZ_CORPUS names, before libFuzzer reads it.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const char* corpus = std::getenv("TWOLANE_FUZZ_CORPUS");
  if (corpus == nullptr) return 0;
  int number = 0;
  for (const std::string& seed : twolane::fuzz::seeds()) {
    std::ofstream file(corpus + ("/seed-" + std::to_string(++number)), std::ios::binary);
    file << seed << std::flush;
    twolane::fuzz::require(file.good(), "a seed could not be written");
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  twolane::fuzz::run({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

// NOLINTEND(readability-identifier-naming)
