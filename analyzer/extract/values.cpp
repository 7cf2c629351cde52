#include "extract/values.hpp"

#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

constexpr int deepest = 64;

DeclarationName call_operator_name(const CXXRecordDecl* record) {
  return record->getASTContext().DeclarationNames.getCXXOperatorName(OO_Call);
}

bool has_call_operator(const CXXRecordDecl* record) {
  return !record->lookup(call_operator_name(record)).empty() ||
         llvm::any_of(record->bases(), [](const CXXBaseSpecifier& base) {
           const CXXRecordDecl* inner = class_of(base.getType());
           return inner && has_call_operator(inner);
         });
}

bool is_function_like(QualType type) {
  return type->isFunctionType() || type->isFunctionPointerType() || type->isMemberFunctionPointerType();
}

// The standard view that a class is, or is a member of; or null.
const CXXRecordDecl* view_of(const CXXRecordDecl* record) {
  if (!record) return nullptr;
  if (const auto* outer = dyn_cast<CXXRecordDecl>(record->getDeclContext())) record = outer;
  const auto* space = dyn_cast<NamespaceDecl>(record->getDeclContext());
  const bool is_of_ranges = simple_name(space) == "ranges" && space->isInStdNamespace();
  return is_of_ranges && simple_name(record).ends_with("_view") ? record : nullptr;
}

const Expr* bound_to(const BindingDecl* binding) {
  const VarDecl* holder = binding->getHoldingVar();
  return holder ? holder->getInit() : binding->getBinding();
}

// A pointer, an iterator, or the pair of an iterator and a flag that a map's `insert` gives.
bool is_cursor(QualType type) {
  const CXXRecordDecl* record = class_of(type);
  if (simple_name(record) == "pair") return is_cursor(type_arguments(record).front());
  return (type->isPointerType() && !is_function_like(type)) || simple_name(record).contains_insensitive("iter");
}

// The arguments of `std::bind` or `std::async` from the callable on.
llvm::ArrayRef<const Expr*> from_callable(const Invocation& call) {
  return call.arguments.drop_while([](const Expr* given) { return given->getType()->isEnumeralType(); });
}

}  // namespace

bool throws_stored_exception(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (!method) return simple_name(function) == "rethrow_exception" && function->getNumParams() == 1;
  return simple_name(method) == "get" && simple_name(method->getParent()).ends_with("future");
}

llvm::ArrayRef<const Expr*> arguments_for_callable(const Invocation& call) {
  const llvm::ArrayRef<const Expr*> given = from_callable(call);
  const std::size_t skipped = !given.empty() && given.front()->getType()->isMemberFunctionPointerType() ? 2 : 1;
  return given.drop_front(std::min(given.size(), skipped));
}

llvm::SmallVector<const FunctionDecl*> methods_named(const CXXRecordDecl* record, DeclarationName name) {
  llvm::SmallVector<const FunctionDecl*> methods;
  for (const NamedDecl* found : record->lookup(name)) {
    const NamedDecl* decl = found->getUnderlyingDecl();
    if (const auto* generic = dyn_cast<FunctionTemplateDecl>(decl)) {
      llvm::append_range(methods, generic->specializations());
    } else if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
      methods.push_back(function);
    }
  }
  if (!methods.empty()) return methods;
  for (const CXXBaseSpecifier& base : record->bases()) {
    if (const CXXRecordDecl* inner = class_of(base.getType())) methods.append(methods_named(inner, name));
  }
  return methods;
}

llvm::SmallVector<const FunctionDecl*> Values::call_operators(const CXXRecordDecl* record) {
  return methods_named(record, call_operator_name(record));
}

bool Values::is_callable(QualType type) {
  type = type.getNonReferenceType();
  const CXXRecordDecl* record = class_of(type);
  return record ? can_hold(type) && has_call_operator(record) : is_function_like(type);
}

bool Values::is_lazy_view(QualType type) {
  const CXXRecordDecl* record = class_of(type);
  if (view_of(record)) return can_hold(type);
  return simple_name(record).ends_with("_iterator") &&
         llvm::any_of(type_arguments(record), [&](QualType wrapped) { return is_lazy_view(wrapped); });
}

bool Values::can_hold(QualType type) {
  if (type.isNull()) return false;
  type = type.getNonReferenceType();
  while (!is_function_like(type) && (type->isPointerType() || type->isArrayType())) {
    type = QualType(type->getPointeeOrArrayElementType(), 0);
    if (type->isPointerType() && !is_function_like(type)) type = type->getPointeeType();
  }
  if (is_function_like(type)) return true;
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!record) return false;
  if (const auto [known, is_new] = holders_.try_emplace(record, false); !is_new) return known->second;
  const bool result = class_can_hold(record);
  return holders_[record] = result;
}

bool Values::class_can_hold(const CXXRecordDecl* record) {
  switch (catalog_.home(record)) {
    case Type::Home::project:
      return record->hasDefinition() && has_call_operator(record->getDefinition());
    case Type::Home::runtime:
      return is_one_of(simple_name(record), "FailPolicy|OnError|Next");
    default:
      if (const CXXRecordDecl* view = view_of(record)) record = view;
      // Boost's binders name a member function's class and parameters, and not its type.
      return is_one_of(simple_name(record), "exception_ptr|future|shared_future|promise|bind_t") ||
             llvm::any_of(type_arguments(record), [&](QualType argument) { return can_hold(argument); });
  }
}

Source Values::of(const FunctionDecl* function) {
  catalog_.want(function);
  named_.push_back(catalog_.id(function));
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const bool is_virtual = method && method->isVirtual();
  if (is_virtual) catalog_.describe(method->getParent());
  return {is_virtual ? Source::Kind::virtual_function : Source::Kind::function, catalog_.id(function)};
}

Value Values::of(const Expr* expr) {
  Value value;
  add(expr, value, 0);
  return value;
}

void Values::set_exception(const Expr* call, Id function, std::uint32_t clause) {
  exceptions_[call] = {Source::Kind::caught, function, clause};
}

void Values::add(const Expr* expr, Value& value, int depth) {
  if (!expr || ++depth > deepest) return;
  const bool wanted = can_hold(expr->getType());
  expr = strip(expr);
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr, IntegerLiteral, CXXScalarValueInitExpr, ImplicitValueInitExpr>(expr)) {
    if (wanted) value.emplace_back();
    return;
  }
  if (!can_hold(expr->getType())) {
    if (wanted && expr->getType()->isVoidPointerType()) value.push_back(Source::lost());
    return;
  }

  const CXXRecordDecl* record = class_of(expr->getType());
  if (record && catalog_.is_project(record)) {
    // The type says what runs. A closure is traced as well, since what it captured depends on where it was made;
    // `detail` then marks what the type says as the second choice.
    const bool is_traced = record->isLambda() && !isa<LambdaExpr>(expr);
    for (const FunctionDecl* function : call_operators(record)) {
      value.push_back(of(function));
      value.back().detail = is_traced ? 1 : 0;
    }
    if (!is_traced) return;
  }

  if (const auto* reference = dyn_cast<DeclRefExpr>(expr)) {
    add_variable(reference->getDecl(), value, depth);
  } else if (const auto* member = dyn_cast<MemberExpr>(expr)) {
    const ValueDecl* decl = member->getMemberDecl();
    const Type::Home home = catalog_.home(decl);
    if (isa<FieldDecl>(decl) && (home == Type::Home::standard || home == Type::Home::library)) {
      add(member->getBase(), value, depth);
    } else {
      add_variable(decl, value, depth);
    }
  } else if (const auto* ternary = dyn_cast<AbstractConditionalOperator>(expr)) {
    add(ternary->getTrueExpr(), value, depth);
    add(ternary->getFalseExpr(), value, depth);
  } else if (const Invocation call = invocation_of(expr)) {
    add_call(call, value, depth);
  } else if (!isa<LambdaExpr>(expr)) {
    if (isa<InitListExpr>(expr) && expr->children().empty()) value.emplace_back();
    for (const Stmt* child : expr->children())
      add(dyn_cast_or_null<Expr>(child), value, depth);
  }
}

void Values::add_variable(const ValueDecl* decl, Value& value, int depth) {
  if (const auto* function = dyn_cast<FunctionDecl>(decl)) {
    if (catalog_.is_project(function)) {
      value.push_back(of(function));
    } else {
      // A library function has no summary, but is still no null pointer and no unseen project code.
      value.push_back({Source::Kind::function, 0});
      if (throws_stored_exception(function)) value.push_back(Source::lost());
    }
  } else if (const auto* binding = dyn_cast<BindingDecl>(decl)) {
    add(bound_to(binding), value, depth);
  } else {
    const auto* variable = dyn_cast<VarDecl>(decl);
    if (variable && variable->isFileVarDecl()) catalog_.want(variable);
    const bool is_shared = !variable || (variable->isFileVarDecl() && variable->isExternallyVisible());
    value.push_back({is_shared ? Source::Kind::shared_slot : Source::Kind::slot, catalog_.slot(decl)});
  }
}

void Values::add_call(const Invocation& call, Value& value, int depth) {
  if (const auto known = exceptions_.find(call.expr); known != exceptions_.end()) {
    value.push_back(known->second);
    return;
  }
  if (!call.callee) return;
  // The implicit members of a closure, such as its conversion to a function pointer, pass the closure on.
  if (catalog_.is_project(call.callee) && !call.callee->isImplicit() && !isa<CXXConstructorDecl>(call.callee)) {
    Source result{Source::Kind::result, catalog_.id(call.callee)};
    for (const Expr* argument : call.arguments)
      add(argument, result.arguments.emplace_back(), depth);
    value.push_back(std::move(result));
    return;
  }
  if (isa<CXXConstructorDecl>(call.callee) && call.arguments.empty()) value.emplace_back();
  if (unerases(call)) value.push_back(Source::lost());
  add(call.object, value, depth);
  const bool binds = is_one_of(simple_name(call.callee), "bind|bind_front|bind_back|async");
  for (const Expr* argument : binds ? from_callable(call).take_front(1) : call.arguments)
    add(argument, value, depth);
  if (catalog_.home(call.callee) == Type::Home::runtime) add_policy_rule(call.callee, value);
}

// Whether a library gives back a callable that it kept without its type, as `std::any_cast<Hook>(any)` does.
bool Values::unerases(const Invocation& call) {
  if (simple_name(call.callee) == "any_cast") return true;
  const auto holds = [&](const Expr* operand) { return operand && can_hold(operand); };
  return catalog_.home(call.callee) == Type::Home::library && !holds(call.object) &&
         llvm::none_of(call.arguments, holds) && !simple_name(call.callee).starts_with("make") &&
         llvm::any_of(type_arguments(call.callee->getTemplateSpecializationArgs()),
                      [&](QualType type) { return is_callable(type); });
}

void Values::add_policy_rule(const FunctionDecl* callee, Value& value) {
  const llvm::StringRef name = simple_name(callee);
  const auto types = type_arguments(callee->getTemplateSpecializationArgs());
  const bool names_type = is_one_of(name, "transient|semi_transient|persistent") && types.size() == 1;
  if (!names_type && !name.ends_with("_by_default")) return;
  Category category = Category::transient;
  if (name.starts_with("semi")) category = Category::semi_transient;
  if (name.starts_with("persistent")) category = Category::persistent;
  value.push_back({Source::Kind::policy_rule, names_type ? catalog_.describe(types.front()) : 0,
                   static_cast<std::uint32_t>(category)});
}

Id Values::slot_of(const Expr* target) {
  Id pointer = 0;  // the last local pointer or iterator on the way, for when it is not known what that points to
  bool is_dereferenced = false;
  for (int step = 0; target && step < deepest; ++step) {
    target = strip(target);
    if (const ValueDecl* decl = named_variable(target)) {
      const auto* variable = dyn_cast<VarDecl>(decl);
      const bool is_local = variable && variable->isLocalVarDecl();
      const Type::Home home = catalog_.home(decl);
      if (const auto* binding = dyn_cast<BindingDecl>(decl)) {
        target = bound_to(binding);
      } else if (is_local && variable->getType()->isReferenceType() && variable->getInit() &&
                 strip(variable->getInit())->isGLValue()) {
        target = variable->getInit();
      } else if (is_local && is_dereferenced && is_cursor(variable->getType())) {
        pointer = catalog_.slot(decl);
        target = variable->getInit();
      } else if (isa<FieldDecl>(decl) && (home == Type::Home::standard || home == Type::Home::library)) {
        is_dereferenced |= cast<MemberExpr>(target)->isArrow();
        target = cast<MemberExpr>(target)->getBase();
      } else {
        return catalog_.slot(decl);
      }
    } else if (const Invocation call = invocation_of(target)) {
      // What is stored through an accessor, such as a registry's singleton, is what the accessor gives later.
      if (call.callee && catalog_.is_project(call.callee)) return result_slot(catalog_.id(call.callee));
      is_dereferenced |= isa<CXXOperatorCallExpr>(call.expr);
      target = call.object || call.arguments.empty() ? call.object : call.arguments.front();
    } else if (const auto* element = dyn_cast<ArraySubscriptExpr>(target)) {
      is_dereferenced = true;
      target = element->getBase();
    } else {
      const auto* unary = dyn_cast<UnaryOperator>(target);
      is_dereferenced |= unary && unary->getOpcode() == UO_Deref;
      target = unary ? unary->getSubExpr() : nullptr;
    }
  }
  return pointer;
}

}  // namespace twolane::analyzer
