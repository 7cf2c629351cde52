// How callables and exception pointers get into variables, other than by an initialiser or a plain assignment.
#include "extract/summariser/summariser.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

void Summariser::add_flow(Id slot, Value value) {
  if (slot == 0 || value.empty()) return;
  for (unsigned i = 0; function_ && i < function_->getNumParams(); ++i) {
    if (slot == parameter_slot(summary_.id, i) && refers_to_holder(function_->getParamDecl(i)->getType())) {
      summary_.flows.push_back({assigned_slot(slot), value});
    }
  }
  summary_.flows.push_back({slot, std::move(value)});
}

// Whether a callable can be stored through a parameter or a result of this type.
bool Summariser::refers_to_holder(QualType type) {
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
    if (!refers_to_holder(call.callee->getParamDecl(i)->getType())) continue;
    const Id assigned = assigned_slot(parameter_slot(catalog_.id(call.callee), i));
    add_flow(values_.slot_of(call.arguments[i]), Value{{Source::Kind::slot, assigned, Source::may_be_empty}});
  }
}

// What a caller stores through a returned reference or pointer is in the variable that was returned.
void Summariser::note_returned(const Expr* result) {
  add_flow(result_slot(summary_.id), result);
  if (!function_ || !refers_to_holder(function_->getReturnType())) return;
  add_flow(values_.slot_of(result), Value{{Source::Kind::slot, result_slot(summary_.id), Source::may_be_empty}});
}

// An algorithm that writes a range of callables. `fill` names its target first, and the others name it last.
void Summariser::note_copies(const Invocation& call) {
  if (call.object && !isa<CXXOperatorCallExpr>(call.expr)) return;
  const Words algorithm(call.object ? simple_name(named_variable(call.object)) : simple_name(call.callee));
  const bool fills = algorithm.has_any("fill|replace");
  if (!fills && !algorithm.has_any("copy|move|merge|transform")) return;
  const auto is_range = [&](const Expr* given) {
    return values_.can_hold(given) && !values_.is_callable(given->getType());
  };
  const auto ranges = llvm::to_vector(llvm::make_filter_range(call.arguments, is_range));
  if (ranges.empty()) return;
  const Expr* target = fills ? ranges.front() : ranges.back();
  for (const Expr* given : call.arguments) {
    if (given != target && (fills || is_range(given))) add_flow(values_.slot_of(target), given);
  }
  // What `transform` computes is not traced.
  if (algorithm.has_any("transform")) add_flow(values_.slot_of(target), Value{Source::lost()});
}

// A library object that is assigned, or given a callable, holds it from then on.
void Summariser::note_stores(const Invocation& call) {
  if (catalog_.home(call.callee) == Type::Home::standard) note_copies(call);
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
