#pragma once

#include "index/index.hpp"
#include "indexer/database.hpp"

namespace twolane::analyzer {

struct Parsed {
  std::optional<IndexEntry> entry;
  std::vector<std::string> errors;  // the compiler's first few, when there is no entry
};

// Parses and summarises one file. Several threads may call it at once.
Parsed parse(const Job& job, const SourceTree& tree);

}  // namespace twolane::analyzer
