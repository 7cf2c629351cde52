// Calls to the runtime and to libraries, which are recorded as what they do to the project.
#include <clang/AST/CXXInheritance.h>

#include "extract/summariser/summariser.hpp"
#include "model/sql.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

// What the call of `std::async` that made a future gave to its callable.
llvm::ArrayRef<const Expr*> async_arguments(const Expr* future) {
  const auto* variable = dyn_cast_or_null<VarDecl>(named_variable(future));
  const Invocation made = invocation_of(strip(variable ? variable->getInit() : future));
  return simple_name(made.callee) == "async" ? arguments_for_callable(made) : llvm::ArrayRef<const Expr*>{};
}

bool is_of_test_framework(const FunctionDecl* function) {
  llvm::StringRef outermost;
  llvm::StringRef second;
  for (const DeclContext* scope = function->getDeclContext(); scope; scope = scope->getParent()) {
    if (const auto* space = dyn_cast<NamespaceDecl>(scope)) second = std::exchange(outermost, simple_name(space));
  }
  return is_one_of(outermost, "testing|Catch|doctest") ||
         (outermost == "boost" && is_one_of(second, "unit_test|test_tools"));
}

const CXXRecordDecl* class_behind(const Expr* operand) {
  const QualType type = operand->getType();
  return class_of(type->isPointerType() ? type->getPointeeType() : type);
}

bool runs_event_loop(const FunctionDecl* function) {
  return simple_name(dyn_cast<CXXRecordDecl>(function->getDeclContext())) == "io_context" &&
         Words(simple_name(function)).has_any("run|poll");
}

}  // namespace

void Summariser::visit_foreign_call(const Invocation& call) {
  const llvm::StringRef name = simple_name(call.callee);
  note_stores(call);
  scope_.extraction.unit.is_test |= is_of_test_framework(call.callee);
  if (catalog_.home(call.callee) == Type::Home::runtime) {
    visit_runtime_call(call);
  } else if (is_one_of(name, "throw_with_nested|throw_exception|make_exception_ptr") && !call.arguments.empty()) {
    add_throw(call.expr, call.arguments.front());
  } else if (throws_stored_exception(call.callee)) {
    add_stored_exception(call, call.object ? call.object : call.arguments.front());
  } else if (name == "rethrow_if_nested") {
    add_indirect_call(call, {Source::lost()}, {}, false);
    summary_.calls.back().callee_name = "the nested exception";
  } else if (runs_event_loop(call.callee)) {
    add_posted_work(call);
  } else {
    note_library_call(call);
    visit_library_call(call);
  }
}

void Summariser::visit_runtime_call(const Invocation& call) {
  if (std::optional<Subscription> subscription = scope_.api.subscription(call)) {
    scope_.extraction.expressions[subscription->location] = call.expr;
    summary_.subscriptions.push_back(std::move(*subscription));
  } else if (std::optional<Middleware> middleware = scope_.api.middleware(call)) {
    summary_.middleware.push_back(std::move(*middleware));
  } else if (std::optional<Send> send = scope_.api.send(call)) {
    send->place = place();
    // A Context discards what it is given once the clause throws again, so it is offered as a fix only outside one.
    if (send->place.clause == 0) scope_.extraction.expressions[send->location] = call.expr;
    summary_.sends.push_back(std::move(*send));
  } else if (call.callee->getOverloadedOperator() == OO_Call &&
             simple_name(dyn_cast<CXXRecordDecl>(call.callee->getDeclContext())) == "Next") {
    add_indirect_call(call, values_.of(call.object), {}, true);
  }
  llvm::append_range(summary_.awaited, scope_.api.awaited(call));
  scope_.extraction.unit.is_test |= simple_name(class_of(call.expr->getType())) == "TestBus";
}

// Throws what an exception_ptr or a future holds.
void Summariser::add_stored_exception(const Invocation& call, const Expr* holder) {
  add_indirect_call(call, values_.of(holder), async_arguments(holder), false);
  summary_.calls.back().callee_name = catalog_.source_text(holder->getSourceRange());
}

// Asio's loop runs what this function has given to Asio, and perhaps work from elsewhere.
void Summariser::add_posted_work(const Invocation& call) {
  Value work{Source::lost()};
  for (const Registration& registration : summary_.registrations) {
    if (llvm::StringRef(registration.callee_name).contains("asio::")) llvm::append_range(work, registration.callables);
  }
  add_indirect_call(call, std::move(work), {}, false);
  summary_.calls.back().callee_name = catalog_.display_name(call.callee);
}

// Which of these refuse bad input is decided when programs are linked, since an option can add to them.
void Summariser::note_library_call(const Invocation& call) {
  const FunctionDecl* callee = call.callee;
  const auto* constructor = dyn_cast<CXXConstructorDecl>(callee);
  const bool only_copies =
      constructor && (constructor->isCopyOrMoveConstructor() || constructor->isDefaultConstructor() ||
                      simple_name(constructor->getParent()) == "basic_string");
  const bool is_plain_operator = callee->isOverloadedOperator() && callee->getOverloadedOperator() != OO_Call;
  if (!flow_.is_library_call(point().term) || only_copies || is_plain_operator || callee->isExternC() ||
      is_nothrow(callee))
    return;
  const auto takes_failure = [](const ParmVarDecl* parameter) {
    return simple_name(class_of(parameter->getType())) == "error_code" &&
           parameter->getType()->isLValueReferenceType() && !parameter->getType()->getPointeeType().isConstQualified();
  };
  if (llvm::any_of(callee->parameters(), takes_failure)) return;
  const bool expects_row =
      catalog_.home(callee) == Home::library && Words(simple_name(callee)).has_any("exec*|query*|one");
  if (expects_row && gives_one_row(wording_.of(call.expr).narrow)) return;
  const SourceLocation at = call.expr->getExprLoc();
  summary_.library_calls.push_back(
      {point(), catalog_.location(at), place(),
       simple_name(callee) == "at" ? catalog_.source_text(call.expr->getSourceRange()) : "",
       catalog_.macro_bodies(at)});
}

void Summariser::visit_library_call(const Invocation& call) {
  const FunctionDecl* callee = call.callee;
  const bool is_call_operator = callee->getOverloadedOperator() == OO_Call;
  const bool wraps_callable = is_call_operator && call.object && values_.can_hold(call.object);
  Value callables = wraps_callable ? values_.of(call.object) : Value{};
  for (const Expr* argument : wraps_callable ? llvm::ArrayRef<const Expr*>{} : call.arguments) {
    if (values_.is_callable(argument->getType())) llvm::append_range(callables, values_.of(argument));
  }

  if (catalog_.home(callee) == Type::Home::library) visit_third_party_call(call, callables);

  const Library::Reach reach = scope_.library.reach(call);
  if (reach.constructed) add_construction(reach.constructed);
  for (const FunctionDecl* reached : reach.callees)
    add_reached_call(call, reached, callables);
  add_overrides_given_to(call);
  if (!reach.runs_callables) {
    if (!callee->hasBody()) add_handed_over(call, callables);
    callables.clear();
  }
  if (!reach.walks_views) return;
  const auto add_if_view = [&](const Expr* operand) {
    if (operand && values_.is_lazy_view(operand->getType())) llvm::append_range(callables, values_.of(operand));
  };
  add_if_view(call.object);
  llvm::for_each(call.arguments, add_if_view);
  if (callables.empty()) {
    if (call.object && reach.runs_callables) add_handed_over(call, values_.of(call.object));
  } else if (wraps_callable || simple_name(callee) == "invoke") {
    add_indirect_call(call, std::move(callables), call.arguments.drop_front(wraps_callable ? 0 : 1), true);
  } else {
    add_indirect_call(call, std::move(callables), {}, true);
  }
}

void Summariser::visit_third_party_call(const Invocation& call, const Value& callables) {
  if (!callables.empty()) {
    summary_.registrations.push_back(
        {catalog_.display_name(call.callee), catalog_.location(call.expr->getExprLoc()), callables});
  }
  // The project may override it, or define it: its own headers can arrive through -isystem.
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  const bool is_virtual = method && method->isVirtual();
  if (is_virtual || (!call.callee->isInlined() && !call.callee->isTemplateInstantiation() &&
                     !call.callee->isExternC() && !call.callee->isImplicit())) {
    visit_project_call(call);
  }
}

// A library that gets an object as one of its own base classes may call the object's overrides.
void Summariser::add_overrides_given_to(const Invocation& call) {
  Value overrides;
  const auto add_overrides = [&](const Expr* operand) {
    const CXXRecordDecl* base = operand ? class_behind(operand) : nullptr;
    if (!base || !base->isPolymorphic() || catalog_.is_project(base)) return;
    const CXXRecordDecl* derived = class_behind(strip(operand));
    if (!derived || !catalog_.is_project(derived)) return;
    CXXFinalOverriderMap overriders;
    derived->getFinalOverriders(overriders);
    for (const auto& [method, by_subobject] : overriders) {
      if (catalog_.is_project(method) || by_subobject.size() == 0) continue;
      const CXXMethodDecl* overrider = by_subobject.begin()->second.front().Method;
      if (catalog_.is_project(overrider) && !is_nothrow(overrider)) overrides.push_back(values_.of(overrider));
    }
  };
  const auto* method = dyn_cast<CXXMethodDecl>(call.callee);
  if (method && !method->isVirtual()) add_overrides(call.object);
  llvm::for_each(call.arguments, add_overrides);
  add_doubtful_call(call, std::move(overrides));
}

void Summariser::add_handed_over(const Invocation& call, Value callables) {
  if (catalog_.home(call.callee) == Type::Home::library) add_doubtful_call(call, std::move(callables));
}

// For a function of which it is not known whether it runs the callables before it returns.
void Summariser::add_doubtful_call(const Invocation& call, Value callables) {
  if (callables.empty() || is_nothrow(call.callee)) return;
  add_indirect_call(call, std::move(callables), {}, true);
  summary_.calls.back().kind = Call::Kind::handed_over;
  summary_.calls.back().callee_name = catalog_.display_name(call.callee);
}

void Summariser::add_reached_call(const Invocation& call, const FunctionDecl* callee, const Value& callables) {
  const bool constructs = isa<CXXConstructorDecl>(callee);
  if (constructs) add_construction(callee);
  Call& entry = add_call(callee, call.expr->getExprLoc());
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (method && method->isVirtual()) make_virtual(entry, method->getParent());
  if (callee->getOverloadedOperator() == OO_Call) entry.target = callables;
  if (!constructs || !forwards_to_constructor(call.callee)) return;
  for (const Expr* given : call.arguments.take_back(callee->getNumParams()))
    entry.arguments.push_back(argument(given));
}

}  // namespace twolane::analyzer
