#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include <map>

#include "model/source_tree.hpp"
#include "model/summary.hpp"

namespace twolane::analyzer {

// Empty for operators, constructors and null.
llvm::StringRef simple_name(const clang::NamedDecl* decl);

// The class of a value, seen through references. Null if it is no class, or an incomplete one.
const clang::CXXRecordDecl* class_of(clang::QualType type);

// With packs flattened.
llvm::SmallVector<clang::QualType> type_arguments(const clang::TemplateArgumentList* arguments);
llvm::SmallVector<clang::QualType> type_arguments(const clang::CXXRecordDecl* record);

bool is_nothrow(const clang::FunctionDecl* function);

// Whether `catch (const std::exception&)` would catch it. False for null.
bool is_standard_exception(const clang::CXXRecordDecl* record);

// Gives declarations, types and places the names they have in summaries, and enters them in the unit's tables.
//
// Ids are structural hashes and not USRs, which collide for lambdas and for anonymous namespaces of files that share
// a base name.
class Catalog {
 public:
  Catalog(clang::ASTContext& context, const SourceTree& tree, Unit& unit);

  clang::ASTContext& context() const { return context_; }

  Id id(const clang::Decl* decl);
  Id id(clang::QualType type);
  Id id(llvm::ArrayRef<clang::TemplateArgument> arguments);
  Id slot(const clang::ValueDecl* variable);

  Type::Home home(const clang::Decl* decl);
  bool is_project(const clang::Decl* decl) { return home(decl) == Type::Home::project; }
  // Whether `decl` lives in `where` and has one of the '|'-separated names.
  bool is(const clang::NamedDecl* decl, Type::Home where, std::string_view names);
  bool is_project_file(clang::SourceLocation location);

  Location location(clang::SourceLocation location);
  std::vector<Location> macro_bodies(clang::SourceLocation location);
  // Whether `location` comes from a macro that is named as an assertion.
  bool is_in_assertion(clang::SourceLocation location) const;
  std::string path(clang::FileID file) const;
  // The files that have been met, by the id of their path.
  const std::map<Id, clang::FileID>& listed_files() const { return listed_files_; }
  std::string source_text(clang::SourceRange range) const;

  std::string display_name(const clang::NamedDecl* decl) const;
  std::string display_name(clang::QualType type) const;

  // Enters a type and its bases in the unit's table.
  Id describe(clang::QualType type);
  Id describe(const clang::CXXRecordDecl* record);

  // Asks for a summary of a project function, or of a global's initialiser, if this unit defines it.
  void want(const clang::Decl* decl);
  const clang::Decl* next_wanted();

 private:
  struct File {
    Id id = 0;
    Id portable_id = 0;  // goes into other ids, which must be the same in another checkout
    bool is_project = false;
  };

  File file(clang::SourceLocation location);
  Id portable_file(clang::SourceLocation location);
  Id compute_id(const clang::Decl* decl);
  Id function_id(const clang::FunctionDecl* function, Id scope);
  Id position(clang::SourceLocation location);
  void add_overrides(const clang::CXXRecordDecl* record, Type& type);

  clang::ASTContext& context_;
  const clang::SourceManager& sources_;
  clang::PrintingPolicy printing_;
  const SourceTree& tree_;
  Unit& unit_;
  llvm::DenseMap<const void*, Id> ids_;
  llvm::DenseMap<const clang::Decl*, Type::Home> homes_;
  llvm::DenseMap<clang::FileID, File> files_;
  std::map<Id, clang::FileID> listed_files_;
  llvm::DenseSet<Id> described_;
  llvm::DenseSet<const clang::Decl*> seen_;
  std::vector<const clang::Decl*> wanted_;
  std::size_t next_ = 0;
};

}  // namespace twolane::analyzer
