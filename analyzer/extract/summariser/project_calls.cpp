// Calls to the project's own functions, and which override they reach.
#include "extract/summariser/summariser.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// The class that an expression is known to point to or be, from how a variable that never changes was made.
const CXXRecordDecl* exact_class(const Expr* expr, const Body& body, int depth = 0) {
  if (!expr || depth > 8) return nullptr;
  expr = strip(expr);
  if (const auto* made = dyn_cast<CXXNewExpr>(expr)) return class_of(made->getAllocatedType());
  if (const auto* unary = dyn_cast<UnaryOperator>(expr)) return exact_class(unary->getSubExpr(), body, depth + 1);
  const auto is_pointer = [](QualType type) { return simple_name(class_of(type)).ends_with("_ptr"); };
  if (const Invocation call = invocation_of(expr); call.callee) {
    const auto types = type_arguments(call.callee->getTemplateSpecializationArgs());
    if (is_one_of(simple_name(call.callee), "make_unique|make_shared") && !types.empty())
      return class_of(types.front());
    if (call.object && is_pointer(strip(call.object)->getType())) return exact_class(call.object, body, depth + 1);
    if (!isa<CXXConstructExpr>(expr)) return nullptr;
    if (!is_pointer(expr->getType())) return class_of(expr->getType());
    return call.arguments.empty() ? nullptr : exact_class(call.arguments.front(), body, depth + 1);
  }
  const ValueDecl* decl = named_variable(expr);
  if (!decl) return nullptr;
  const QualType type = decl->getType();
  if (type->isRecordType() && !is_pointer(type)) return class_of(type);
  const auto* variable = dyn_cast<VarDecl>(decl);
  if (!variable || !variable->isLocalVarDecl()) return nullptr;
  const bool is_fixed = type->isReferenceType() || type.isConstQualified() || body.is_never_changed(variable);
  return is_fixed ? exact_class(variable->getInit(), body, depth + 1) : nullptr;
}

}  // namespace

void Summariser::visit_call(const Invocation& call) {
  if (!call.callee) {
    const Expr* target = cast<CallExpr>(call.expr)->getCallee()->IgnoreParens();
    if (isa<CXXPseudoDestructorExpr>(target)) return;
    if (const auto* bound = dyn_cast<BinaryOperator>(target); bound && bound->isPtrMemOp()) target = bound->getRHS();
    add_indirect_call(call, values_.of(target), call.arguments, true);
  } else if (catalog_.is_project(call.callee)) {
    visit_project_call(call);
  } else {
    visit_foreign_call(call);
  }
}

void Summariser::visit_project_call(const Invocation& call) {
  if (const auto* construction = dyn_cast<CXXConstructExpr>(call.expr)) {
    if (construction->getConstructionKind() == CXXConstructionKind::Complete) add_construction(call.callee);
  }
  const FunctionDecl* callee = call.callee;
  if (callee->isTrivial()) return;
  const CXXRecordDecl* receiver = dispatch(call, callee);
  Call& entry = add_call(callee, call.expr->getExprLoc());
  if (receiver) make_virtual(entry, receiver);
  if (call.object && callee->getOverloadedOperator() == OO_Call) entry.target = values_.of(call.object);
  for (const Expr* given : call.arguments)
    entry.arguments.push_back(argument(given));
  if (const auto* inherited = dyn_cast<CXXInheritedCtorInitExpr>(call.expr)) {
    for (unsigned i = 0; i < inherited->getConstructor()->getNumParams(); ++i) {
      const Id slot = parameter_slot(summary_.id, i);
      entry.arguments.push_back({{{Source::Kind::slot, slot}}, {}});
    }
  }
  describe_helper_call(call, callee, entry);
}

// The receiver's static class if the call is dispatched at run time. Otherwise null, with `callee` made exact.
const CXXRecordDecl* Summariser::dispatch(const Invocation& call, const FunctionDecl*& callee) const {
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (!method || !method->isVirtual() || !call.object) return nullptr;
  const auto* member = dyn_cast<MemberExpr>(cast<CallExpr>(call.expr)->getCallee()->IgnoreParens());
  if (member && member->hasQualifier()) return nullptr;
  const CXXMethodDecl* exact = method->getDevirtualizedMethod(call.object, false);
  const CXXRecordDecl* known = exact ? nullptr : exact_class(call.object, body_);
  const auto* self = dyn_cast<CXXMethodDecl>(decl_);
  if (isa<CXXConstructorDecl, CXXDestructorDecl>(decl_) && isa<CXXThisExpr>(strip(call.object))) {
    known = self->getParent();
  }
  if (!exact && known) exact = method->getCorrespondingMethodInClass(known);
  if (exact) {
    callee = exact;
    return nullptr;
  }
  const CXXRecordDecl* receiver = call.object->getBestDynamicClassType();
  return receiver ? receiver : method->getParent();
}

}  // namespace twolane::analyzer
