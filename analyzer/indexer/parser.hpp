#pragma once

#include "extract/extract.hpp"
#include "index/index.hpp"
#include "indexer/database.hpp"

namespace clang {
class Preprocessor;
}

namespace twolane::analyzer {

struct Parsed {
  std::optional<IndexEntry> entry;
  std::vector<std::string> errors;  // the compiler's first few, when there is no entry
};

// A callback for each file that compiles. It runs while the AST still exists.
using Inspector = std::function<void(clang::ASTContext&, const clang::Preprocessor&, const Extraction&)>;

// Parses and summarises one file. Several threads may call it at once.
Parsed parse(const Job& job, const SourceTree& tree, const Inspector& inspect = {});

}  // namespace twolane::analyzer
