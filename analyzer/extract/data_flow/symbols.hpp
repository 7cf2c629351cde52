#pragma once

#include "extract/catalog.hpp"

namespace twolane::analyzer {

// Creates the symbols that terms refer to, and adds those that a summary keeps to the unit.
class Symbols {
 public:
  Symbols(Catalog& catalog, Unit& unit) : catalog_(catalog), unit_(unit) {}

  Id of(const clang::ValueDecl* decl);
  // Creates a symbol for a name that has no declaration: a macro, or a lambda's capture.
  Id named(llvm::StringRef name);
  void keep(Id symbol);

  static Symbol::Shape shape_of(clang::QualType type);

 private:
  Id enter(Symbol symbol);

  Catalog& catalog_;
  Unit& unit_;
  llvm::DenseMap<const clang::Decl*, Id> ids_;
  llvm::DenseMap<Id, std::shared_ptr<const Symbol>> symbols_;  // null once it is in the unit
};

}  // namespace twolane::analyzer
