// Functions that throw on their caller's behalf, from their own side and from the caller's.
#include "extract/conditions.hpp"
#include "extract/summariser/summariser.hpp"
#include "model/words.hpp"

namespace twolane::analyzer {

using namespace clang;

namespace {

bool is_named_to_throw(const FunctionDecl* function) {
  return Words(simple_name(function)).has_any("throw|raise|fail|reject|refuse|deny|panic|bail|die|error");
}

// A type and what it points to or holds, without references and qualifiers.
llvm::SmallVector<const clang::Type*> with_contents(QualType type) {
  llvm::SmallVector<const clang::Type*> types;
  const auto add = [&](QualType one) { types.push_back(one.getNonReferenceType().getCanonicalType().getTypePtr()); };
  type = type.getNonReferenceType();
  add(type);
  if (type->isPointerType()) add(type->getPointeeType());
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (const auto arguments = type_arguments(record); !arguments.empty()) add(arguments.front());
  if (!record || !record->hasDefinition()) return types;
  for (const CXXMethodDecl* method : record->getDefinition()->methods()) {
    if (is_one_of(simple_name(method), "value|get") || method->getOverloadedOperator() == OO_Star) {
      add(method->getReturnType());
    }
  }
  return types;
}

// Whether it returns its first argument's contents, as `or_throw(find(id), "no such order")` does. In contrast,
// `find_or_throw(repository, id)` returns something else.
bool unwraps_its_argument(const FunctionDecl* function) {
  if (function->getNumParams() == 0) return false;
  const QualType type = function->getParamDecl(0)->getType().getNonReferenceType();
  const bool may_be_empty = (type->isPointerType() && !type->getPointeeType()->isCharType()) ||
                            Words(simple_name(class_of(type))).has_any("optional|ptr|expected|maybe|result");
  if (!may_be_empty) return false;
  const Words name(simple_name(function));
  if (!name.has_any("or throw|or raise|or fail|or die|or else throw|unwrap")) return false;
  // A function with such a name only unwraps, whatever its return type.
  if (name.snake_case(1) == "or" || name.snake_case(2) == "unwrap") return true;
  const auto given = with_contents(type);
  return llvm::any_of(with_contents(function->getReturnType()),
                      [&](const clang::Type* returned) { return llvm::is_contained(given, returned); });
}

bool is_named_to_unwrap(const FunctionDecl* function) {
  return Words(simple_name(function)).has_any("throw|raise|unwrap|or fail|or die");
}

bool is_named_to_check(const FunctionDecl* function) {
  return Words(simple_name(function)).has_any("require*|ensure*|check|assert|expect*|verify|enforce|unless|must") ||
         unwraps_its_argument(function);
}

// As `throw_if_error(status)` and `check(result)` do.
bool checks_a_result(const FunctionDecl* function) {
  return function->getNumParams() > 0 && is_result(class_of(function->getParamDecl(0)->getType())) &&
         (is_named_to_unwrap(function) || is_named_to_check(function));
}

// As `result.or_throw()` and `result.value()` do.
bool unwraps_its_object(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return method && method->isInstance() && !method->isVirtual() && is_result(method->getParent()) &&
         (is_named_to_unwrap(method) || is_named_to_check(method) || is_one_of(simple_name(method), "value|get|take"));
}

// The statement that a function consists of, if it is only one.
const Stmt* only_statement(const FunctionDecl* function) {
  const auto* block = dyn_cast_or_null<CompoundStmt>(function->getBody());
  return block && block->size() == 1 ? block->body_front() : nullptr;
}

bool takes_text(const FunctionDecl* function) {
  return llvm::any_of(function->parameters(), [](const ParmVarDecl* parameter) {
    const QualType type = parameter->getType();
    return simple_name(class_of(type)).contains("string") ||
           (type->isPointerType() && type->getPointeeType()->isCharType());
  });
}

// Whether the caller supplies the reason, as a text or as an exception.
bool takes_reason(const FunctionDecl* function) {
  return takes_text(function) || llvm::any_of(function->parameters(), [](const ParmVarDecl* parameter) {
           return is_standard_exception(class_of(parameter->getType()));
         });
}

bool is_plain_procedure(const FunctionDecl* function) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  return function->getReturnType()->isVoidType() && !isa<CXXConstructorDecl>(function) &&
         !(method && method->isVirtual());
}

// Whether a function's job is to throw for its caller, as opposed to a stub that has no other body yet.
bool is_there_to_throw(const FunctionDecl* function) {
  return function->isNoReturn() || (is_plain_procedure(function) && is_named_to_throw(function));
}

// Whether a parameter could be the `condition` of `require(condition, text)`.
bool is_condition(const FunctionDecl* function, unsigned index) {
  if (index >= function->getNumParams()) return false;
  if (function->getParamDecl(index)->getType().getNonReferenceType()->isBooleanType()) {
    return function->getReturnType()->isVoidType() || is_named_to_check(function);
  }
  if (index == 0 && checks_a_result(function)) return true;
  return index == 0 && is_named_to_check(function) &&
         (function->isTemplateInstantiation() || takes_text(function) || unwraps_its_argument(function));
}

// As the object's destructor does in `Fatal().stream() << "no such order";`.
bool throws_when_destroyed(const FunctionDecl* function) {
  const auto* destructor = dyn_cast_or_null<CXXDestructorDecl>(function);
  return destructor && !is_nothrow(destructor) &&
         (destructor->isNoReturn() ||
          Words(simple_name(destructor->getParent())).has_any("throw*|raise*|fatal|fail*|error|exception"));
}

}  // namespace

bool Summariser::never_returns() const { return function_->isNoReturn() || throws_when_destroyed(function_); }

void Summariser::destroy_temporary(const CXXBindTemporaryExpr* temporary) {
  const std::size_t before = summary_.calls.size();
  destroy(temporary->getType(), temporary->getBeginLoc(), strip(temporary));
  if (summary_.calls.size() == before || !throws_when_destroyed(temporary->getTemporary()->getDestructor())) return;
  // The exception's text is what the rest of the expression writes to the object.
  const Expr* whole = temporary;
  for (int at = body_.node(node_).parent; at != Body::no_parent; at = body_.node(at).parent) {
    const auto* outer = dyn_cast<Expr>(body_.node(at).stmt);
    if (!outer || isa<AbstractConditionalOperator, BinaryOperator>(outer)) break;
    whole = outer;
  }
  summary_.calls.back().circumstances.push_back(circumstances(temporary, whole));
}

bool Summariser::is_throw_helper() const {
  if (throws_when_destroyed(function_)) return true;
  if (is_there_to_throw(function_)) return true;
  if (always_throws_its_text_ && (is_plain_procedure(function_) || is_named_to_throw(function_))) return true;
  if (unwraps_its_object(function_)) return true;
  const Stmt* only = only_statement(function_);
  if (!is_named_to_check(function_) && !checks_a_result(function_) && !(only && isa<IfStmt>(only))) return false;
  const auto is_on_parameter = [&](const Guard& guard) {
    for (unsigned i = 0; i < function_->getNumParams(); ++i) {
      if (guard.sole_parameter == parameter_slot(summary_.id, i)) return is_condition(function_, i);
    }
    return false;
  };
  const auto throws_on_parameter = [&](const Circumstances& when) { return is_on_parameter(when.guard); };
  return llvm::any_of(summary_.throws, [&](const Throw& site) { return throws_on_parameter(site.circumstances); }) ||
         llvm::any_of(summary_.calls, [&](const Call& call) {
           return llvm::any_of(call.circumstances, throws_on_parameter) ||
                  llvm::any_of(call.arguments, [&](const Argument& argument) {
                    return llvm::any_of(argument.condition, is_on_parameter);
                  });
         });
}

void Summariser::note_throw_of(const Expr* what) {
  always_throws_its_text_ |= function_ && takes_reason(function_) && place().clause == 0 &&
                             (function_->isVariadic() || wording_.names_parameter(what)) &&
                             guards_.leading_to(node_).shape == Guard::Shape::unconditional;
}

void Summariser::describe_helper_call(const Invocation& call, const FunctionDecl* callee, Call& entry) {
  // Its body may be in another file, so a helper with no telling name or attribute is known only by how it is used.
  bool may_be_helper =
      is_there_to_throw(callee) || (is_plain_procedure(callee) && takes_reason(callee) && ends_branch());
  // As in `return fail("no such order");`, or a parser's call of its own virtual `error`.
  const bool is_own = entry.kind != Call::Kind::virtual_call || isa<CXXThisExpr>(strip(call.object));
  may_be_helper |= is_own && !isa<CXXConstructorDecl>(callee) && is_named_to_throw(callee) && takes_reason(callee);
  if (callee->isNoReturn()) note_throw_of(call.expr);
  for (unsigned i = 0; i < call.arguments.size(); ++i) {
    if (!is_condition(callee, i)) continue;
    entry.arguments[i].condition.push_back(guards_.when(call.arguments[i]));
    may_be_helper = true;
  }
  // A variable's `value()` usually follows a test of it, which may be written in many ways.
  const bool unwraps = call.object && unwraps_its_object(callee) && !callee->isNoReturn() &&
                       !isa<CXXThisExpr>(strip(call.object)) &&
                       (is_named_to_unwrap(callee) || is_named_to_check(callee) || strip(call.object)->isPRValue());
  if (!may_be_helper && !unwraps) return;
  Guard& guard = entry.circumstances.emplace_back(circumstances(call.expr, call.expr)).guard;
  if (unwraps) guard = guards_.when(call.object);
  guard.is_unwrapped = unwraps;
  scope_.extraction.expressions[entry.location] = call.expr;
}

// Whether the current statement is the last in a branch of an `if`, or in a catch clause.
bool Summariser::ends_branch() const {
  for (int at = node_, parent = 0; (parent = body_.node(at).parent) != Body::no_parent; at = parent) {
    const Stmt* outer = body_.node(parent).stmt;
    const auto* block = dyn_cast<CompoundStmt>(outer);
    if (block ? block->body_back() != body_.node(at).stmt : !isa<FullExpr>(outer))
      return isa<IfStmt, CXXCatchStmt>(outer);
  }
  return false;
}

}  // namespace twolane::analyzer
