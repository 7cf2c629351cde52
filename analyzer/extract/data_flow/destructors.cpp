// What an object holds when its destructor runs. Only destructors that may throw are followed.
#include "extract/data_flow/data_flow.hpp"

namespace twolane::analyzer {

using namespace clang;

const CXXDestructorDecl* throwing_destructor(Catalog& catalog, QualType type) {
  if (type.isNull() || type->isReferenceType()) return nullptr;
  const CXXRecordDecl* record = class_of(catalog.context().getBaseElementType(type));
  if (!record || record->hasTrivialDestructor() || !catalog.is_project(record)) return nullptr;
  const CXXDestructorDecl* destructor = record->getDestructor();
  return destructor && !is_nothrow(destructor) ? destructor : nullptr;
}

void DataFlow::run_block(const CompoundStmt* block) {
  const std::size_t first_write = history_.size();
  llvm::SmallVector<std::pair<const VarDecl*, Point>, 1> locals;
  for (const Stmt* stmt : block->body()) {
    run(stmt);
    const auto* declarations = dyn_cast<DeclStmt>(stmt);
    if (!declarations) continue;
    for (const Decl* decl : declarations->decls()) {
      const auto* local = dyn_cast<VarDecl>(decl);
      if (local && local->hasLocalStorage() && throwing_destructor(catalog_, local->getType()))
        locals.push_back({local, {read(local), path_}});
    }
  }
  // The block may be left anywhere, so the object may have any of the values that it was given.
  for (const auto& [local, declared] : locals) {
    llvm::SmallVector<TermId> values{declared.term};
    for (const auto& [variable, value] : llvm::drop_begin(history_, std::min(first_write, history_.size()))) {
      if (variable == local) values.push_back(value);
    }
    destructions_[local] = {table_.add({.kind = Term::Kind::call}, {table_.join(values)}), declared.path};
  }
}

void DataFlow::note_temporary(const Expr* made, TermId value) {
  if (!made->isPRValue() || !throwing_destructor(catalog_, made->getType())) return;
  Point& object = temporaries_.insert({made, {value, path_}}).first->second;
  object.term = table_.join({object.term, value});
}

void DataFlow::destroy_temporaries() {
  for (const auto& [made, object] : temporaries_.takeVector())
    destructions_[made] = {table_.add({.kind = Term::Kind::call}, {object.term}), object.path};
}

}  // namespace twolane::analyzer
