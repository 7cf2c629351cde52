#pragma once

#include "extract/catalog.hpp"

namespace twolane::analyzer {

// Describes what terms name, and enters in the unit those that a summary keeps.
class Symbols {
 public:
  Symbols(Catalog& catalog, Unit& unit) : catalog_(catalog), unit_(unit) {}

  Id of(const clang::ValueDecl* decl);
  // A name with no declaration to go by: a macro, or what a lambda captured.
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
