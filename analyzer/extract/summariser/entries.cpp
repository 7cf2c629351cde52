// Writes the calls, throws, flows and references of a summary.
#include "extract/summariser/summariser.hpp"

namespace twolane::analyzer {

using namespace clang;

Place Summariser::place() const { return node_ == Body::no_parent ? Place{} : body_.node(node_).place; }

Point Summariser::point() const { return node_ == Body::no_parent ? Point{} : flow_.point(node_); }

Argument Summariser::argument(const Expr* expr) { return {values_.of(expr), {}}; }

// `code` is a function, or a global whose initialiser runs.
Call& Summariser::add_call(const ValueDecl* code, SourceLocation at) {
  catalog_.want(code);
  Call& entry = summary_.calls.emplace_back();
  entry.callee = catalog_.id(code);
  entry.location = catalog_.location(at);
  entry.place = place();
  entry.point = point();
  const auto* callee = dyn_cast<FunctionDecl>(code);
  if (!callee) return entry;
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const bool is_elsewhere = (method && method->isVirtual()) || (!callee->hasBody() && !callee->isDefaulted());
  if (is_elsewhere && catalog_.is_project(callee) && !callee->isExternC() && !is_nothrow(callee)) {
    entry.declared_in = catalog_.location(callee->getLocation()).file;
    entry.callee_name = catalog_.display_name(callee);
  }
  return entry;
}

void Summariser::make_virtual(Call& call, const CXXRecordDecl* receiver) {
  call.kind = Call::Kind::virtual_call;
  call.receiver_class = catalog_.describe(receiver);
}

void Summariser::add_indirect_call(const Invocation& call, Value target, llvm::ArrayRef<const Expr*> arguments,
                                   bool runs_project_code) {
  Call entry;
  entry.kind = Call::Kind::indirect;
  entry.location = catalog_.location(call.expr->getBeginLoc());
  entry.place = place();
  entry.point = point();
  entry.target = std::move(target);
  for (const Expr* given : arguments)
    entry.arguments.push_back(argument(given));
  if (runs_project_code) {
    const auto* direct = dyn_cast<CallExpr>(call.expr);
    const Expr* named = call.object || !direct ? call.object : direct->getCallee();
    entry.declared_in = entry.location.file;
    entry.callee_name = catalog_.source_text((named ? named : call.expr)->getSourceRange());
  }
  summary_.calls.push_back(std::move(entry));
}

void Summariser::add_rethrow(Location location, Place where) {
  Call& entry = summary_.calls.emplace_back();
  entry.kind = Call::Kind::rethrow;
  entry.location = location;
  entry.place = where;
}

Circumstances Summariser::circumstances(const Expr* site, const Expr* wording) {
  const SourceLocation at = site->getExprLoc();
  Guard guard = guards_.leading_to(node_);
  // A macro that defines the whole function has no caller whose condition it could test.
  guard.is_of_macro |= function_ && at.isMacroID() && function_->getBody()->getBeginLoc().isMacroID() &&
                       catalog_.location(function_->getBody()->getBeginLoc()) == catalog_.location(at);
  return {std::move(guard), wording_.of(wording), catalog_.macro_bodies(at),
          catalog_.is_in_assertion(at) || catalog_.is_in_assertion(wording->getBeginLoc())};
}

void Summariser::add_throw(const Expr* site, const Expr* object) {
  Throw entry;
  entry.type = catalog_.describe(object->getType());
  entry.location = catalog_.location(site->getBeginLoc());
  entry.place = place();
  entry.point = point();
  if (const auto block = captured_throws_.find(site); block != captured_throws_.end())
    entry.place.block = block->second;
  entry.circumstances = circumstances(site, object);
  entry.maker = simple_name(invocation_of(strip(object)).callee);
  note_throw_of(object);
  scope_.extraction.expressions[entry.location] = site;
  summary_.throws.push_back(std::move(entry));
}

void Summariser::add_flow(Id slot, const Expr* expr) {
  if (slot != 0) add_flow(slot, values_.of(expr));
}

void Summariser::add_reference(const FunctionDecl* function) {
  if (!catalog_.is_project(function)) return;
  catalog_.want(function);
  summary_.references.push_back(catalog_.id(function));
}

void Summariser::add_construction(const FunctionDecl* constructor) {
  add_construction(cast<CXXMethodDecl>(constructor)->getParent());
}

void Summariser::add_construction(const CXXRecordDecl* record) {
  if (record->isPolymorphic()) summary_.constructs.push_back(catalog_.describe(record));
}

// `object` is null for `delete`, and for a member or a base.
void Summariser::destroy(QualType type, SourceLocation at, DataFlow::Destroyed object) {
  const CXXDestructorDecl* destructor = throwing_destructor(catalog_, type);
  if (!destructor) return;
  Call& entry = add_call(destructor, at);
  if (const Point point = flow_.destruction(object); point.term != 0) entry.point = point;
  const bool is_deleted = node_ != Body::no_parent && isa<CXXDeleteExpr>(body_.node(node_).stmt);
  if (is_deleted && destructor->isVirtual()) make_virtual(entry, destructor->getParent());
}

}  // namespace twolane::analyzer
