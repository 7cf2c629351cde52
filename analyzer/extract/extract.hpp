#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>

#include "model/source_tree.hpp"
#include "model/summary.hpp"

namespace clang {
class ASTContext;
class Expr;
}  // namespace clang

namespace twolane::analyzer {

struct Extraction {
  Unit unit;
  // The code does not compile, so the summaries would be unreliable and are left empty.
  bool has_errors = false;
  // The throws and subscribe calls behind the summaries, for front ends that offer fixes.
  std::map<Location, const clang::Expr*> expressions;
  // The main file and each of the unit's files, by the id of its path.
  std::map<Id, clang::FileID> files;
};

// Summarises the project code in the context's traversal scope, and the project code that it refers to.
Extraction extract(clang::ASTContext& context, const SourceTree& tree);

// Canonical. Empty for a buffer that is no file.
std::string path_of(clang::FileID file, const clang::SourceManager& sources);

// Tells which files of one parse are the project's, while it is still going on.
class OwnFiles {
 public:
  explicit OwnFiles(const SourceTree& tree) : tree_(tree) {}

  bool hold(clang::SourceLocation location, const clang::SourceManager& sources);

 private:
  const SourceTree& tree_;
  std::map<clang::FileID, bool> known_;
};

}  // namespace twolane::analyzer
