// What each kind of statement adds to a summary.
#include "extract/summariser/summariser.hpp"

namespace twolane::analyzer {

using namespace clang;

void Summariser::visit(const Stmt* stmt) {
  if (const auto* expr = dyn_cast<Expr>(stmt); expr && expr->containsErrors()) {
    scope_.extraction.has_errors = true;
  } else if (const auto* thrown = dyn_cast<CXXThrowExpr>(stmt)) {
    if (thrown->getSubExpr()) {
      add_throw(thrown, thrown->getSubExpr());
    } else {
      add_rethrow(catalog_.location(thrown->getThrowLoc()), place());
    }
  } else if (const Invocation call = invocation_of(stmt)) {
    visit_call(call);
    note_out_arguments(call);
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(stmt)) {
    visit_lambda(lambda);
  } else if (const auto* reference = dyn_cast<DeclRefExpr>(stmt)) {
    visit_reference(reference);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(stmt)) {
    for (const Decl* decl : declarations->decls())
      visit_local(dyn_cast<VarDecl>(decl));
  } else if (const auto* binary = dyn_cast<BinaryOperator>(stmt); binary && binary->getOpcode() == BO_Assign) {
    if (values_.can_hold(binary->getType())) add_flow(values_.slot_of(binary->getLHS()), binary->getRHS());
  } else if (const auto* exit = dyn_cast<ReturnStmt>(stmt); exit && exit->getRetValue()) {
    note_returned(exit->getRetValue());
  } else if (const auto* list = dyn_cast<InitListExpr>(stmt)) {
    visit_aggregate(list->getType(), list->inits());
  } else if (const auto* parenthesised = dyn_cast<CXXParenListInitExpr>(stmt)) {
    visit_aggregate(parenthesised->getType(), parenthesised->getInitExprs());
  } else if (const auto* temporary = dyn_cast<CXXBindTemporaryExpr>(stmt)) {
    destroy_temporary(temporary);
  } else if (const auto* made = dyn_cast<CXXNewExpr>(stmt)) {
    const FunctionDecl* allocator = made->getOperatorNew();
    if (allocator && catalog_.is_project(allocator)) add_call(allocator, made->getBeginLoc());
  } else if (const auto* deletion = dyn_cast<CXXDeleteExpr>(stmt)) {
    destroy(deletion->getDestroyedType(), deletion->getBeginLoc());
  }
}

void Summariser::visit_lambda(const LambdaExpr* lambda) {
  bool is_exported = !function_;
  for (int at = node_; at != Body::no_parent; at = body_.node(at).parent) {
    is_exported |= isa<ReturnStmt>(body_.node(at).stmt);
  }
  if (is_exported) scope_.exported_lambdas.insert(lambda->getLambdaClass());
  for (const FunctionDecl* function : Values::call_operators(lambda->getLambdaClass()))
    add_reference(function);
  for (const LambdaCapture& capture : lambda->captures()) {
    const auto* variable = capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
    if (variable && variable->isInitCapture()) add_flow(catalog_.slot(variable), variable->getInit());
  }
}

void Summariser::visit_reference(const DeclRefExpr* reference) {
  // Using a global links its file in, and with it whatever its initialiser constructs.
  const auto* global = dyn_cast<VarDecl>(reference->getDecl());
  if (global && global->isFileVarDecl() && !global->getAnyInitializer() && catalog_.is_project(global)) {
    summary_.references.push_back(catalog_.id(global));
  }
  // A thread_local global is initialised by its first use on each thread.
  if (global && global != decl_ && global->isFileVarDecl() && global->getTLSKind() == VarDecl::TLS_Dynamic &&
      catalog_.is_project(global)) {
    add_call(global, reference->getLocation());
  }
  const auto* function = dyn_cast<FunctionDecl>(reference->getDecl());
  if (!function) return;
  for (int at = body_.node(node_).parent; at != Body::no_parent; at = body_.node(at).parent) {
    const auto* call = dyn_cast<CallExpr>(body_.node(at).stmt);
    if (call && call->getCallee()->IgnoreParenImpCasts() == reference) return;
    if (!isa<ImplicitCastExpr, ParenExpr>(body_.node(at).stmt)) break;
  }
  add_reference(function);
}

void Summariser::visit_local(const VarDecl* variable) {
  if (!variable) return;
  if (variable->isInvalidDecl()) scope_.extraction.has_errors = true;
  add_flow(catalog_.slot(variable), variable->getInit());
  if (variable->hasLocalStorage()) destroy(variable->getType(), variable->getLocation(), variable);
}

void Summariser::visit_aggregate(QualType type, llvm::ArrayRef<Expr*> initializers) {
  const CXXRecordDecl* record = class_of(type);
  if (!record || record->isUnion() || !record->isAggregate()) return;
  std::size_t index = record->getNumBases();
  for (const FieldDecl* field : record->fields()) {
    if (index >= initializers.size()) return;
    if (field->isBitField() && !field->getIdentifier()) continue;
    const Expr* initializer = initializers[index++];
    if (values_.can_hold(field->getType())) add_flow(catalog_.slot(field), initializer);
  }
}

}  // namespace twolane::analyzer
