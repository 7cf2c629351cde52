// The current values of variables, and what an assignment does to them.
#include "extract/data_flow/data_flow.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// What a local reference or plain pointer was made to refer to, or null.
const Expr* referent_of(const ValueDecl* decl) {
  const auto* variable = dyn_cast_or_null<VarDecl>(decl);
  if (!variable || !variable->isLocalVarDecl() || !variable->getInit()) return nullptr;
  if (variable->getType()->isLValueReferenceType()) return variable->getInit();
  const auto* address = dyn_cast<UnaryOperator>(strip(variable->getInit()));
  return address && address->getOpcode() == UO_AddrOf ? address->getSubExpr() : nullptr;
}

// All the members of a union are the same memory.
bool is_in_union(const ValueDecl* member) {
  const auto* field = dyn_cast<FieldDecl>(member);
  return field && field->getParent()->isUnion();
}

const CXXRecordDecl* class_behind(QualType type) {
  return class_of(type->isPointerType() ? type->getPointeeType() : type);
}

}  // namespace

bool DataFlow::is_captured(Variable variable) const {
  if (!is_lambda_ || !variable || states_.contains(variable)) return false;
  const auto* local = dyn_cast<VarDecl>(variable);
  return !local || local->hasLocalStorage();
}

// By name, because the instantiations of a generic lambda each have their own declaration of an init-capture.
Id DataFlow::capture_symbol(Variable variable) { return symbols_.named(variable ? simple_name(variable) : "this"); }

DataFlow::State& DataFlow::state(Variable variable) {
  const auto [entry, is_new] = states_.try_emplace(variable);
  const auto* global = dyn_cast_or_null<VarDecl>(variable);
  if (is_new && global && global->hasGlobalStorage()) {
    entry->second.value = table_.add({.kind = Term::Kind::global, .id = symbols_.of(global)});
  }
  return entry->second;
}

TermId DataFlow::read(Variable variable) {
  return is_captured(variable) ? field(read(nullptr), capture_symbol(variable), {}) : state(variable).value;
}

TermId DataFlow::read_this() { return is_lambda_ ? field(read(nullptr), capture_symbol(nullptr), {}) : read(nullptr); }

void DataFlow::set(Variable variable, TermId value) {
  trail_.emplace_back(variable, std::exchange(state(variable).value, value));
  history_.emplace_back(variable, value);
}

void DataFlow::write(Variable variable, TermId value, Write how) {
  if (is_captured(variable)) {
    set(nullptr, table_.add({.kind = Term::Kind::stored, .id = capture_symbol(variable)}, {read(nullptr), value}));
    return;
  }
  // Any call may change a global, so its previous value remains possible.
  const auto* declared = dyn_cast<VarDecl>(variable);
  const bool is_global = declared && declared->hasGlobalStorage();
  set(variable, is_global && how == Write::replaces ? table_.join({read(variable), value}) : value);
  const Expr* referent = referent_of(variable);
  if (depth_ > deepest_nesting || (how == Write::replaces && variable->getType()->isPointerType())) return;
  ++depth_;
  if (referent) assign(referent, value, how);
  if (how == Write::updates || variable->getType()->isReferenceType()) write_through(variable, value);
  --depth_;
}

void DataFlow::write_this(TermId value) {
  if (is_lambda_)
    value = table_.add({.kind = Term::Kind::stored, .id = capture_symbol(nullptr)}, {read(nullptr), value});
  set(nullptr, value);
}

// `Write::updates` means that `value` is a modified version of the target's current value.
void DataFlow::assign(const Expr* target, TermId value, Write how) {
  target = strip(target);
  if (!target) return;
  const auto merged = [&](const Expr* whole) {
    return how == Write::updates ? value : table_.join({current(whole), value});
  };
  if (isa<CXXThisExpr>(target)) {
    write_this(value);
  } else if (const auto* name = dyn_cast<DeclRefExpr>(target)) {
    if (isa<VarDecl, BindingDecl>(name->getDecl())) write(name->getDecl(), value, how);
  } else if (const auto* access = dyn_cast<MemberExpr>(target)) {
    const ValueDecl* decl = access->getMemberDecl();
    if (isa<VarDecl>(decl)) return write(decl, value, how);
    const TermId object = current(access->getBase());
    assign(access->getBase(),
           catalog_.is_project(decl) && !is_in_union(decl)
               ? table_.add({.kind = Term::Kind::stored, .id = symbols_.of(decl)}, {object, value})
               : table_.join({object, value}),
           Write::updates);
  } else if (const auto* prefixed = dyn_cast<UnaryOperator>(target)) {
    assign(prefixed->getSubExpr(), merged(prefixed->getSubExpr()), Write::updates);
  } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(target)) {
    assign(element->getBase(), table_.join({current(element->getBase()), value}), Write::updates);
  } else if (const auto* offset = dyn_cast<BinaryOperator>(target); offset && offset->isAdditiveOp()) {
    assign(offset->getLHS(), table_.join({current(offset->getLHS()), value}), Write::updates);
  } else if (const Invocation call = invocation_of(target); call.callee) {
    note_temporary(target, value);
    assign_through_call(call, value, how);
  }
}

// The call gives its object again, as in `out << a << b`, or a part of it.
void DataFlow::assign_through_call(const Invocation& call, TermId value, Write how) {
  const bool is_library = !catalog_.is_project(call.callee);
  const llvm::StringRef name = simple_name(call.callee);
  if (is_library && (name == "tie" || name == "ref" || (!call.object && is_inserter(call.expr->getType())))) {
    for (const Expr* argument : call.arguments)
      assign(argument, table_.join({current(argument), value}), Write::updates);
    return;
  }
  const Expr* whole = call.object;
  if (!whole && call.callee->isOverloadedOperator() && !call.arguments.empty()) whole = call.arguments.front();
  if (!whole) return;
  const OverloadedOperatorKind symbol = call.callee->getOverloadedOperator();
  const CXXRecordDecl* result = class_behind(call.expr->getType());
  const bool is_same = result && result == class_behind(whole->getType()) && symbol != OO_Subscript &&
                       (call.expr->isLValue() || call.expr->getType()->isPointerType());
  const bool is_content = symbol == OO_Arrow || symbol == OO_Star || name == "get" || name == "value";
  TermId after = 0;
  const bool is_pointer = !is_library && is_smart_pointer(strip(whole)->getType());
  if (is_same || ((is_library || is_pointer) && is_content)) {
    after = how == Write::updates ? value : table_.join({current(whole), value});
  } else if (!is_library || (how == Write::updates && class_behind(call.expr->getType()) &&
                             catalog_.is_project(class_behind(call.expr->getType())))) {
    after = table_.operation(Operator::update, {current(whole), value}, is_library ? 0 : 1);
  } else {
    const TermId key = call.arguments.empty() ? 0 : current(call.arguments.back());
    after = table_.operation(Operator::put, {current(whole), key, value});
  }
  assign(whole, after, Write::updates);
}

// The value that an expression has now, without running it again.
TermId DataFlow::current(const Expr* expr) {
  expr = strip(expr);
  if (isa<CXXThisExpr>(expr)) return read_this();
  if (const auto* name = dyn_cast<DeclRefExpr>(expr)) return reference(name);
  if (const auto* access = dyn_cast<MemberExpr>(expr)) return member(access, current(access->getBase()));
  return results_.lookup(expr);
}

TermId DataFlow::field(TermId object, Id symbol, SourceLocation at) {
  constexpr int most_stores = 32;
  const Terms& terms = table_.terms();
  TermId earlier = object;
  for (int step = 0; step < most_stores && earlier != 0 && terms[earlier].kind == Term::Kind::stored; ++step) {
    if (terms[earlier].id == symbol) return terms.of(earlier)[1];
    earlier = terms.of(earlier)[0];
  }
  return table_.add(located({.kind = Term::Kind::field, .id = symbol}, at), {object});
}

// A value that is assigned inside a branch also tells that the branch was taken.
TermId DataFlow::conditional(TermId value, const Expr* target) {
  const TermId step = table_.enclosing_step(path_);
  const auto* name = dyn_cast<DeclRefExpr>(strip(target));
  const TermId declared_in = name ? states_.lookup(name->getDecl()).declared_in : 0;
  if (step == declared_in || is_loop_increment_) return value;
  // In a loop, `if (...) continue;` selects what follows as a branch does.
  const bool is_in_loop = step != 0 && table_.terms()[step].kind == Term::Kind::loop;
  return table_.add({.kind = Term::Kind::chosen}, {value, is_in_loop ? table_.deciding_step(path_) : step});
}

// Restores the variables to their state at `to`, and returns the values that were undone.
DataFlow::Changes DataFlow::undo(const Mark& to) {
  Changes last;
  for (; trail_.size() > to.trail; trail_.pop_back()) {
    const auto& [variable, before] = trail_.back();
    last.insert({variable, std::exchange(state(variable).value, before)});
  }
  return last;
}

// Afterwards each variable has any of the values that it was given since.
void DataFlow::forget_order(const Mark& since) {
  undo(since);
  llvm::SmallMapVector<Variable, llvm::SmallVector<TermId, 4>, 4> given;
  for (const auto& [variable, value] : llvm::drop_begin(history_, since.history))
    given[variable].push_back(value);
  history_.resize(since.history);
  for (auto& [variable, values] : given) {
    values.push_back(state(variable).value);
    set(variable, table_.join(values));
  }
}

}  // namespace twolane::analyzer
