// How callables and exception pointers get into variables, other than by an initialiser or a plain assignment.
#include "extract/summariser/summariser.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

void Summariser::add_flow(Id slot, Value value) {
  if (slot == 0 || value.empty()) return;
  for (unsigned i = 0; function_ && i < function_->getNumParams(); ++i) {
    if (slot == parameter_slot(summary_.id, i) && is_out_parameter(function_->getParamDecl(i))) {
      summary_.flows.push_back({assigned_slot(slot), value});
    }
  }
  summary_.flows.push_back({slot, std::move(value)});
}

bool Summariser::is_out_parameter(const ParmVarDecl* parameter) {
  const QualType type = parameter->getType();
  if (!type->isLValueReferenceType() && !type->isPointerType()) return false;
  const QualType object = type->getPointeeType();
  const CXXRecordDecl* record = class_of(object);
  return !object.isConstQualified() && !object->isFunctionType() && values_.can_hold(object) &&
         !(record && catalog_.is_project(record));
}

// What a function of the project stores through a reference or a pointer is in the caller's variable afterwards.
void Summariser::note_out_arguments(const Invocation& call) {
  if (!call.callee || !catalog_.is_project(call.callee)) return;
  for (unsigned i = 0; i < call.callee->getNumParams() && i < call.arguments.size(); ++i) {
    if (!is_out_parameter(call.callee->getParamDecl(i))) continue;
    const Id assigned = assigned_slot(parameter_slot(catalog_.id(call.callee), i));
    add_flow(values_.slot_of(call.arguments[i]), Value{{Source::Kind::slot, assigned, Source::may_be_empty}});
  }
}

// A library object that is assigned, or given a callable, holds it from then on.
void Summariser::note_stores(const Invocation& call) {
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (call.object && method && !method->isConst() && values_.can_hold(call.object)) {
    const Id slot = values_.slot_of(call.object);
    if (catalog_.home(method) == Type::Home::runtime) add_flow(slot, call.expr);
    for (const Expr* argument : call.arguments)
      add_flow(slot, argument);
  }
  if (is_one_of(simple_name(call.callee), "swap|exchange") && !call.arguments.empty()) {
    const Expr* one = call.object ? call.object : call.arguments.front();
    const Expr* other = call.arguments.back();
    if (values_.can_hold(one) && !call.object) add_flow(values_.slot_of(one), other);
    if (values_.can_hold(one) && simple_name(call.callee) == "swap") add_flow(values_.slot_of(other), one);
  }
  if (!is_one_of(simple_name(call.callee), "bind|bind_front") || call.arguments.empty()) return;
  const Expr* first = strip(call.arguments.front());
  if (const auto* address = dyn_cast<UnaryOperator>(first)) first = strip(address->getSubExpr());
  const auto* reference = dyn_cast<DeclRefExpr>(first);
  const auto* bound = reference ? dyn_cast<FunctionDecl>(reference->getDecl()) : nullptr;
  const auto given = bound ? arguments_for_callable(call) : llvm::ArrayRef<const Expr*>{};
  for (std::size_t i = 0; i < given.size(); ++i) {
    Value value = values_.of(given[i]);
    if (!value.empty()) summary_.flows.push_back({parameter_slot(catalog_.id(bound), i), std::move(value), true});
  }
}

}  // namespace twolane::analyzer
